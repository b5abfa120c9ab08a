import type { Terminating } from '../../api/deletion';
import type { Diagnosis } from '../../api/diagnosis';
import type { Incident } from '../../api/incident';
import type { Ref } from '../../api/ref';
import { describeRef, sameRef, toRef } from '../../flux/ref';
import { incidentId } from '../incident-id';
import { isFlux, type Scene } from './findings';
import { diagnosisOf, nameSome } from './hold';
import { safeDiagnosis } from './last-resort';

/** Objects that one commit removes go within moments of each other, in no order. That is not worth an alarm. */
const UNSAFE_AFTER_MS = 5000;

export const isUnsafeYet = ({ now, stuckAfterMs }: Scene, since: string): boolean =>
  now >= Date.parse(since) + Math.min(UNSAFE_AFTER_MS, stuckAfterMs);

export const incidentOf = (
  root: Ref,
  diagnosis: Diagnosis,
  rest: Pick<Incident, 'type' | 'severity' | 'message' | 'since' | 'affected' | 'stale'>,
): Incident => ({
  ...rest,
  id: incidentId(root, diagnosis.cause),
  cause: diagnosis.cause,
  root,
  roots: [root],
  clusters: [root.cluster],
  diagnosis,
  revision: null,
  affectedCount: rest.affected.length,
  queuedCommits: null,
  action: null,
});

/** Adds an incident for each object that is being removed from under its dependents, without telling a story twice. */
export function removalIncidents(scene: Scene, terminating: Terminating[], ofChains: Incident[]): Incident[] {
  const incidents = new Map(ofChains.map((incident) => [incident.id, incident]));
  const reported = new Set(incidents.keys());
  for (const item of terminating) {
    if (!isFlux(item) || !isUnsafeYet(scene, item.since)) continue;
    const dependents = scene.view.dependents(item).map(({ object }) => object);
    const staying = dependents.filter(({ deletedAt }) => !deletedAt);
    if (dependents.length === 0 || (staying.length === 0 && reported.has(item.chain))) continue;

    const chain = incidents.get(item.chain);
    const alone = chain !== undefined && sameRef(chain.root, item) && chain.affectedCount === 0;
    const held = alone ? safeDiagnosis(item) : null;
    if (alone) incidents.delete(item.chain);
    const diagnosis = diagnosisOf({
      cause: 'removed-before-dependents',
      title: 'Something is being removed while others depend on it',
      summary: `${describeRef(item)} is being removed while ${nameSome(dependents)} still ${dependents.length > 1 ? 'need' : 'needs'} it.${held ? ` ${held.summary}` : ''}`,
      remedy: `A deletion cannot be taken back. If it is still needed, keep it in git, and Flux creates it again once it is gone. Otherwise remove its dependents, or their references to it.${held ? ` ${held.remedy}` : ''}`,
      commands: held?.commands ?? [],
    });
    const incident = incidentOf(toRef(item), diagnosis, {
      type: 'removal',
      severity: staying.length > 0 ? 'critical' : 'warning',
      message: alone ? chain.message : null,
      since: item.since,
      affected: dependents.map(toRef),
      stale: item.stale,
    });
    incidents.set(incident.id, incident);
  }
  return [...incidents.values()];
}
