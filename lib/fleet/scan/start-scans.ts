import type { ScanResults } from '../../analysis/deletion/cascading-deletion';
import type { Coverage } from '../../api/deletion';
import { ClusterScanner, type ScanHost } from './cluster-scanner';
import { createScanQueue } from './scan-schedule';
import { isDeleting } from './scanned-objects';

export interface Scans extends ScanResults {
  coverage(): Coverage[];
  stop(): void;
}

/** Keeps a scanner for each cluster. What they find goes to the fleet. */
export function startScans(host: ScanHost): Scans {
  const { fleet, clusters } = host;
  const queue = createScanQueue();
  const scanners = new Map<string, ClusterScanner>();

  function restart(name: string): void {
    scanners.get(name)?.stop();
    scanners.delete(name);
    const client = clusters.client(name);
    if (client) scanners.set(name, new ClusterScanner(name, client, host, queue));
  }

  for (const name of clusters.names()) restart(name);
  const subscriptions = [
    clusters.subscribe(({ name }) => restart(name)),
    fleet.subscribe((batch) => {
      for (const { after } of batch.clusters) if (after) scanners.get(after.name)?.setCluster(after);
      for (const change of batch.entries)
        scanners.get((change.after ?? change.before)?.object.cluster ?? '')?.onChange(change);
      // An owner on one cluster may account for objects on any other.
      const hubAppeared = batch.entries.some(({ before, after }) => after?.object.remote && !before?.object.remote);
      const loaded = batch.clusters.some(
        ({ before, after }) => before?.state === 'connecting' && after?.state !== 'connecting',
      );
      const allLoaded = loaded && fleet.view.clusters().every(({ state }) => state !== 'connecting');
      if (hubAppeared || allLoaded) for (const scanner of scanners.values()) scanner.invalidate();
    }),
  ];

  return {
    coverage: () =>
      [...scanners.values()].map(({ coverage }) => coverage).sort((a, b) => a.cluster.localeCompare(b.cluster)),
    isScanned: (cluster) => Boolean(scanners.get(cluster)?.coverage.sweptAt),
    appliedBy: (owner) => scanners.get(owner.cluster)?.report.scanned.appliedBy(owner) ?? [],
    labelled(cluster, item) {
      const object = scanners.get(cluster)?.report.scanned.find(item)?.object;
      return object && !isDeleting(object) ? object : undefined;
    },
    stop() {
      for (const unsubscribe of subscriptions) unsubscribe();
      for (const scanner of scanners.values()) scanner.stop();
    },
  };
}
