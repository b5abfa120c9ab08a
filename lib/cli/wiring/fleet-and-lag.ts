import { FetchLog } from '../../analysis/lag/fetch-log';
import { sourcesOf } from '../../analysis/lag/find-commits';
import { RevisionOrder } from '../../analysis/lag/revision-order';
import { trackedRefOf } from '../../analysis/lag/tracked-ref';
import type { FleetView } from '../../analysis/view/fleet-view';
import type { Storage } from '../../db/storage';
import { messageOf } from '../../errors/user-error';
import { Fleet, type FleetAnalysers } from '../../fleet/fleet';
import { gitNotices, locationsOf, mirrorsFolder } from '../../git/git-option';
import { Mirror } from '../../git/mirror';
import { Deliveries } from '../../revisions/deliveries';
import { DeliveryRecorder } from '../../revisions/delivery-recorder';
import { DeliveryTable } from '../../revisions/delivery-table';
import { FetchStore } from '../../revisions/fetch-store';
import { LagAnalyser, type LagHost } from '../../revisions/lag-analyser';
import { LagRecorder } from '../../revisions/lag-recorder';
import { Revisions } from '../../revisions/revisions';
import type { Core } from './core';

/** The fleet, with all that it asks for each object's lag. */
export async function wireFleet(
  core: Omit<Core, 'fleet'>,
  storage: Storage,
  analysers: Pick<FleetAnalysers, 'diagnose' | 'lookups'>,
  readMetadata: LagHost['readMetadata'],
): Promise<{
  fleet: Fleet;
  mirrors: ReadonlyMap<string, Mirror>;
  lag: { revisions: Revisions; spans: LagRecorder; version(): number };
}> {
  const { settings, log } = core;
  const warn =
    (what: string) =>
    (error: unknown): void =>
      log.warn({ cause: messageOf(error) }, what);
  const mirrors = new Map<string, Mirror>();
  const revisionOrder = new RevisionOrder(new FetchLog(), mirrors);
  const fetches = new FetchStore(storage, settings.retention, warn('the order of revisions cannot be stored'));
  for (const fetch of await fetches.load()) revisionOrder.log.add(fetch);
  core.onStop(() => fetches.stop());
  const analyser = new LagAnalyser(revisionOrder, mirrors, {
    view: () => fleet.view,
    refresh: (refs) => fleet.refresh(refs),
    readMetadata,
    fetched(fetch) {
      fetches.add(fetch);
      recorder.fetched(fetch);
    },
  });
  const fleet: Fleet = new Fleet(log, {
    observe: (...args) => analyser.observe(...args),
    lag: (...args) => analyser.lag(...args),
    ...analysers,
  });
  fleet.subscribe((batch) => analyser.afterBatch(batch));

  let readings = 0;
  const table = new DeliveryTable(storage, settings.retention, warn("commits' deliveries cannot be stored"));
  const deliveries = new Deliveries(table, () => {
    readings++;
    core.topics.publish('fleet');
  });
  await deliveries.load();
  core.onStop(() => table.flush());
  const revisions = new Revisions(revisionOrder, mirrors, fleet.view, analyser.inputs, deliveries);
  const recorder = new DeliveryRecorder(fleet.view, revisions, deliveries, warn('a commit cannot be followed'));
  fleet.subscribe((batch) => recorder.afterBatch(batch));
  core.onStop(() => recorder.stop());

  for (const location of locationsOf(settings.git)) {
    const mirror = new Mirror({
      location,
      folder: mirrorsFolder(settings.dataDir),
      intervalMs: settings.gitInterval,
      warn: warn(`git cannot read ${location.repository}`),
      changed(moved) {
        readings++;
        if (moved) analyser.gitChanged(location.repository);
        core.topics.publish('fleet');
      },
    });
    mirrors.set(location.repository, mirror);
    core.onStop(() => mirror.stop());
    mirror.start();
  }
  core.addNotices(() => gitNotices([...mirrors.values()], (repository) => isUsed(fleet.view, repository)));
  const unchecked = new Set(mirrors.keys());
  fleet.subscribe(() => {
    for (const repository of unchecked) {
      const used = isUsed(fleet.view, repository);
      if (used === false) log.warn({ code: 'git-unused' }, `--git ${repository} matches no GitRepository's spec.url`);
      if (used !== null) unchecked.delete(repository);
    }
  });

  const spans = new LagRecorder(fleet.view, storage, settings.retention, warn('lag over time cannot be stored'));
  core.onStop(() => spans.stop());
  return {
    fleet,
    mirrors,
    lag: { revisions, spans, version: () => fleet.view.version + readings },
  };
}

/** Null until every cluster has been listed. */
function isUsed(view: FleetView, repository: string): boolean | null {
  const clusters = view.clusters();
  if (clusters.length === 0 || clusters.some(({ synced, state }) => !synced || state !== 'connected')) return null;
  return sourcesOf(view).some(({ object }) => trackedRefOf(object).repository === repository);
}
