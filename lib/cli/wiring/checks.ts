import { trackedRefOf } from '../../analysis/lag/tracked-ref';
import { CheckLookups } from '../../evidence/check-lookups';
import type { Clusters } from '../../fleet/collector/clusters';
import { watchEvents } from '../../fleet/watch-events';
import type { FluxObject } from '../../flux/object';
import { commitOf } from '../../flux/revision';
import { type RunEvent, runEventOf } from '../../flux/run-event';
import { filesAt } from '../../git/commit-files';
import type { Mirror } from '../../git/mirror';
import type { History } from '../../history/history';
import { newFindings } from '../../history/record/check-findings';
import { Moves } from '../../history/record/recreated-by-move';
import type { Core } from './core';

/** All that the checks need beside Flux's objects: the Events that tell what each run changed, and reads on demand. */
export function wireChecks(
  { fleet, log, onStop }: Core,
  clusters: Clusters,
  history: History,
  mirrors: ReadonlyMap<string, Mirror>,
): CheckLookups {
  fleet.subscribe((batch) => {
    for (const row of newFindings(batch)) history.recordWarning(row);
  });
  const moves = new Moves();
  const onEvent = (event: RunEvent, listed: boolean): void => {
    fleet.noteEvent(event, listed);
    for (const row of moves.note(event)) history.recordWarning(row);
  };
  for (const fieldSelector of ['involvedObject.kind=Kustomization,type=Normal', 'reason=DriftDetected']) {
    onStop(
      watchEvents(clusters, { fieldSelector, convert: runEventOf, rank: ({ endsRun }) => Number(endsRun), onEvent }),
    );
  }

  function mirrorOf({ sourceRef }: FluxObject): Mirror | undefined {
    const source = mirrors.size > 0 && sourceRef && fleet.view.get(sourceRef)?.object;
    return source ? mirrors.get(trackedRefOf(source).repository) : undefined;
  }
  const git = {
    has: (object: FluxObject) => mirrors.size > 0 && commitOf(object.revision) !== null,
    async files(object: FluxObject) {
      const [mirror, sha] = [mirrorOf(object), commitOf(object.revision)];
      return mirror && sha && mirror.graph.get(sha) ? filesAt(mirror.git, sha) : null;
    },
  };
  const lookups = new CheckLookups(clusters, fleet, git, log);
  onStop(() => lookups.stop());
  return lookups;
}
