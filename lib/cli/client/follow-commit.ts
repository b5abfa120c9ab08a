import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../api/cluster';
import type { ClusterProgress, CommitProgress } from '../../api/commit';
import type { List } from '../../api/list';
import { UserError } from '../../errors/user-error';
import { suggest } from '../../files/suggest';
import { type Server, Unavailable } from './server';

const POLL_MS = 1000;
/** Even the last look before the deadline gets this long. */
const LEAST_PATIENCE_MS = 5000;

export interface Waiting {
  sha: string;
  /** Empty for every cluster that deploys from the commit's repository, or may. */
  clusters: string[];
  timeoutMs: number;
  failAfterMs: number;
  /** Called with each change; a problem is the server's being away. */
  report(subject: string, state: string): void;
}

export interface Arrival {
  result: 'applied' | 'failed' | 'timed-out';
  sha: string;
  clusters: ClusterProgress[];
}

export const isTroubled = ({ state }: { state: string }): boolean => state === 'failed' || state === 'blocked';

async function look(server: Server, waiting: Waiting, withinMs: number): Promise<Omit<Arrival, 'result'>> {
  // Read first: a cluster that was listed before the commit was looked up has shown all its sources.
  const { items: known } = await server.get<List<Cluster>>('clusters?limit=10000', 'items', withinMs);
  const names = known.map(({ name }) => name);
  const wrong = waiting.clusters.find((name) => !names.includes(name));
  if (wrong !== undefined) {
    const meant = suggest(wrong, names);
    throw new UserError(
      `--cluster: no cluster "${wrong}" that you may see${meant ? `; did you mean "${meant}"?` : ''}`,
    );
  }
  if (known.length === 0) throw new UserError(`${server.url} has no cluster that you may see`);

  const unheard = new Set(known.filter(({ synced }) => !synced).map(({ name }) => name));
  const path = `commits/${encodeURIComponent(waiting.sha)}?limit=20`;
  const { sha, clusters } = await server.get<CommitProgress>(path, 'clusters', withinMs);
  const deploying = clusters.filter(({ name, concerned }) => concerned || unheard.has(name));
  const chosen =
    waiting.clusters.length > 0 ? clusters.filter(({ name }) => waiting.clusters.includes(name)) : deploying;
  return {
    sha,
    clusters: (chosen.length > 0 ? chosen : clusters).map((each) => ({
      ...each,
      stale: each.stale || unheard.has(each.name),
    })),
  };
}

/** Asks until the commit is applied on each chosen cluster, has failed for long enough on one, or time is up. */
export async function followCommit(server: Server, waiting: Waiting): Promise<Arrival> {
  const deadline = Date.now() + waiting.timeoutMs;
  const reported = new Map<string, string>();
  const report = (subject: string, state: string): void => {
    if (reported.get(subject) !== state) waiting.report(subject, state);
    reported.set(subject, state);
  };
  let seen: Omit<Arrival, 'result'> | undefined;
  let troubledSince: number | undefined;

  for (;;) {
    try {
      seen = await look(server, waiting, Math.max(LEAST_PATIENCE_MS, deadline - Date.now()));
      reported.delete('Headway');
      const { clusters } = seen;
      for (const { name, state, stale, summary } of clusters)
        report(name, `${state}${stale ? ' (not heard from)' : ''}. ${summary}`);
      if (clusters.every(({ state, stale }) => state === 'applied' && !stale)) return { result: 'applied', ...seen };
      troubledSince = clusters.some(isTroubled) ? (troubledSince ?? Date.now()) : undefined;
      const giveUpAt = Math.min(deadline, (troubledSince ?? 0) + waiting.failAfterMs);
      if (troubledSince !== undefined && Date.now() >= giveUpAt) return { result: 'failed', ...seen };
    } catch (error) {
      // The commit may well be upgrading Headway itself.
      if (!seen || !(error instanceof Unavailable) || Date.now() >= deadline) throw error;
      report('Headway', error.message);
    }
    if (Date.now() >= deadline) return { result: 'timed-out', ...seen };
    await sleep(Math.min(POLL_MS, deadline - Date.now()));
  }
}
