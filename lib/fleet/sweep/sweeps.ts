import type { Marks } from '../../analysis/deletion/cascade';
import type { Coverage } from '../../api/deletion';
import { ClusterSweeper, type SweepHost } from './cluster-sweeper';
import { isDeleting } from './holdings';
import { takeTurns } from './pace';

export interface Sweeps extends Marks {
  coverage(): Coverage[];
  stop(): void;
}

/** Keeps a sweeper for each cluster. What they find goes to the fleet. */
export function startSweeps(host: SweepHost): Sweeps {
  const { fleet, clusters } = host;
  const turns = takeTurns();
  const sweepers = new Map<string, ClusterSweeper>();

  function restart(name: string): void {
    sweepers.get(name)?.stop();
    sweepers.delete(name);
    const client = clusters.client(name);
    if (client) sweepers.set(name, new ClusterSweeper(name, client, host, turns));
  }

  for (const name of clusters.names()) restart(name);
  const subscriptions = [
    clusters.subscribe(({ name }) => restart(name)),
    fleet.subscribe((batch) => {
      for (const { after } of batch.clusters) if (after) sweepers.get(after.name)?.setCluster(after);
      for (const change of batch.entries)
        sweepers.get((change.after ?? change.before)?.object.cluster ?? '')?.notice(change);
      // An owner on one cluster may account for objects on any other.
      const hubAppeared = batch.entries.some(({ before, after }) => after?.object.remote && !before?.object.remote);
      const loaded = batch.clusters.some(
        ({ before, after }) => before?.state === 'connecting' && after?.state !== 'connecting',
      );
      const allLoaded = loaded && fleet.view.clusters().every(({ state }) => state !== 'connecting');
      if (hubAppeared || allLoaded) for (const sweeper of sweepers.values()) sweeper.reconsider();
    }),
  ];

  return {
    coverage: () =>
      [...sweepers.values()].map(({ coverage }) => coverage).sort((a, b) => a.cluster.localeCompare(b.cluster)),
    isSwept: (cluster) => Boolean(sweepers.get(cluster)?.coverage.sweptAt),
    appliedBy: (owner) => sweepers.get(owner.cluster)?.report.holdings.appliedBy(owner) ?? [],
    labelled(cluster, item) {
      const object = sweepers.get(cluster)?.report.holdings.find(item)?.object;
      return object && !isDeleting(object) ? object : undefined;
    },
    stop() {
      for (const unsubscribe of subscriptions) unsubscribe();
      for (const sweeper of sweepers.values()) sweeper.stop();
    },
  };
}
