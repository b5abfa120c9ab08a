import { FetchLog } from '../../analysis/lag/fetch-log';
import { RevisionOrder } from '../../analysis/lag/revision-order';
import { sourcesOf } from '../../analysis/lag/sources';
import { trackOf } from '../../analysis/lag/track';
import type { FleetView } from '../../analysis/view/fleet-view';
import type { Storage } from '../../db/storage';
import { messageOf } from '../../errors/user-error';
import { Fleet, type FleetAdvisors } from '../../fleet/fleet';
import { gitNotices, locationsOf, mirrorsFolder } from '../../git/configured';
import { Mirror } from '../../git/mirror';
import { FetchStore } from '../../revisions/fetch-store';
import { LagAdvisor } from '../../revisions/lag-advisor';
import { LagSpans } from '../../revisions/lag-spans';
import { Revisions } from '../../revisions/revisions';
import type { Core } from './core';

/** The fleet, with all that it asks for each object's lag. */
export async function wireFleet(
  core: Omit<Core, 'fleet'>,
  storage: Storage,
  diagnose: FleetAdvisors['diagnose'],
): Promise<{ fleet: Fleet; lag: { revisions: Revisions; spans: LagSpans; version(): number } }> {
  const { settings, log } = core;
  const warn =
    (what: string) =>
    (error: unknown): void =>
      log.warn({ cause: messageOf(error) }, what);
  const mirrors = new Map<string, Mirror>();
  const known = new RevisionOrder(new FetchLog(), mirrors);
  const fetches = new FetchStore(storage, settings.retention, warn('the order of revisions cannot be stored'));
  for (const fetch of await fetches.load()) known.log.add(fetch);
  core.onStop(() => fetches.stop());
  const advisor = new LagAdvisor(
    known,
    mirrors,
    (fetch) => fetches.add(fetch),
    (refs) => fleet.refresh(refs),
  );
  const fleet: Fleet = new Fleet(log, {
    observeSource: (...args) => advisor.observeSource(...args),
    lag: (...args) => advisor.lag(...args),
    diagnose,
  });
  fleet.subscribe((batch) => advisor.afterBatch(batch, fleet.view));

  let readings = 0;
  for (const location of locationsOf(settings.git)) {
    const mirror = new Mirror({
      location,
      folder: mirrorsFolder(settings.dataDir),
      intervalMs: settings.gitInterval,
      warn: warn(`git cannot read ${location.repository}`),
      changed(moved) {
        readings++;
        if (moved) advisor.gitChanged(location.repository);
        core.topics.publish('fleet');
      },
    });
    mirrors.set(location.repository, mirror);
    core.onStop(() => mirror.stop());
    mirror.start();
  }
  core.addNotices(() => gitNotices([...mirrors.values()], (repository) => isUsed(fleet.view, repository)));

  const spans = new LagSpans(fleet.view, storage, settings.retention, warn('lag over time cannot be stored'));
  core.onStop(() => spans.stop());
  return {
    fleet,
    lag: { revisions: new Revisions(known, mirrors), spans, version: () => fleet.view.version + readings },
  };
}

/** Null until every cluster has been listed. */
function isUsed(view: FleetView, repository: string): boolean | null {
  const clusters = view.clusters();
  if (clusters.length === 0 || clusters.some(({ synced, state }) => !synced || state !== 'connected')) return null;
  return sourcesOf(view).some(({ object }) => trackOf(object).repository === repository);
}
