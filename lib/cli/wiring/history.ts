import type { Storage } from '../../db/storage';
import { History } from '../../history/history';
import type { Core } from './core';

/** Browsers fetch the feed again for each announcement, so a stream of rows makes no more than this many. */
const ANNOUNCE_MS = 500;
const PAUSE_MS = 20_000;

export async function wireHistory(
  core: Core,
  storage: Storage,
  isScanned: (cluster: string) => boolean,
): Promise<{ history: History; version(): number }> {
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
    isScanned,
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
