import type { Storage } from '../../db/storage';
import type { Clusters } from '../../fleet/collector/clusters';
import type { Sweeps } from '../../fleet/sweep/sweeps';
import { History } from '../../history/history';
import { watchWarnings } from '../../history/watch-warning-events';
import type { Revisions } from '../../revisions/revisions';
import type { Core } from './core';

/** Browsers fetch the feed again for each announcement, so a stream of rows makes no more than this many. */
const ANNOUNCE_MS = 500;
const PAUSE_MS = 20_000;

export async function wireHistory(core: Core, storage: Storage): Promise<{ history: History; version(): number }> {
  const { settings, fleet, log, topics } = core;
  let announcing: NodeJS.Timeout | undefined;
  const announce = (): void => {
    announcing = undefined;
    topics.publish('history');
  };
  let changes = 0;
  // Retention and a silent writer change the feed unannounced, so no answer is shared for longer than a second.
  const version = (): number => changes + Math.floor(performance.now() / 1000);
  // On a replica that does not write, this is the only sign.
  topics.subscribe((topic) => {
    if (topic === 'history') changes++;
  });
  const history = new History({
    storage,
    fleet,
    log,
    retentionMs: settings.retention,
    maxBytes: settings.maxHistorySize,
    slowAfterMs: settings.stuckAfter,
    pauseMs: PAUSE_MS,
    onStored: () => {
      changes++;
      announcing ??= setTimeout(announce, ANNOUNCE_MS);
    },
  });
  await history.start();
  core.addNotices(() => history.notices());
  core.onStop(async () => {
    await history.stop();
    clearTimeout(announcing);
  });
  return { history, version };
}

/** What history learns from the parts that start after it. */
export function wireWarningEvents(
  core: Core,
  {
    history,
    clusters,
    sweeps,
    revisions,
  }: { history: History; clusters: Clusters; sweeps: Sweeps; revisions: Revisions },
): void {
  history.commitTime = (commit) => revisions.commit(commit)?.time ?? null;
  history.isSwept = (name) => sweeps.coverage().some(({ cluster, sweptAt }) => cluster === name && sweptAt !== null);
  core.onStop(watchWarnings(clusters, (warning) => history.recordWarning(warning)));
}
