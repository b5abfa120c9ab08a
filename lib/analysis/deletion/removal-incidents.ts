import type { Terminating } from '../../api/deletion';
import type { Diagnosis } from '../../api/diagnosis';
import type { Incident } from '../../api/incident';
import { describeRef, sameRef, toRef } from '../../flux/ref';
import { incident } from '../incidents/create-incident';
import { diagnosisOf, nameSome } from './blocker';
import { DEPENDENCY_GONE, dependencyGone } from './flux-blockers';
import { type DeletionContext, isFlux } from './scanned-object';

/** Objects that one commit removes go within moments of each other, in no order. That is not worth an alarm. */
const UNSAFE_AFTER_MS = 5000;

export const isUnsafeYet = ({ now, stuckAfterMs }: DeletionContext, since: string): boolean =>
  now >= Date.parse(since) + Math.min(UNSAFE_AFTER_MS, stuckAfterMs);

type UnsafeRemoval = Pick<Incident, 'diagnosis' | 'severity' | 'affected'>;

function underDependents({ view }: DeletionContext, item: Terminating, chainReported: boolean): UnsafeRemoval | null {
  const dependents = view.dependents(item).map(({ object }) => object);
  const someStay = dependents.some(({ deletedAt }) => !deletedAt);
  if (dependents.length === 0 || (!someStay && chainReported)) return null;
  const diagnosis = diagnosisOf({
    cause: 'removed-before-dependents',
    title: 'Something is being removed while others depend on it',
    summary: `${describeRef(item)} is being removed while ${nameSome(dependents)} still ${dependents.length > 1 ? 'need' : 'needs'} it.`,
    remedy:
      'A deletion cannot be taken back. If it is still needed, keep it in git, and Flux creates it again once it is gone. Otherwise remove its dependents, or their references to it.',
    commands: [],
  });
  return { diagnosis, severity: someStay ? 'critical' : 'warning', affected: dependents.map(toRef) };
}

/** Where something else holds the release, its chain does not tell of this. */
function afterDependencies(context: DeletionContext, item: Terminating): UnsafeRemoval | null {
  const object = item.diagnosis?.cause === DEPENDENCY_GONE ? undefined : context.view.get(item)?.object;
  const blocker = object && dependencyGone(context, object);
  return blocker ? { diagnosis: blocker.diagnosis, severity: 'warning', affected: [] } : null;
}

const joined = (first: Diagnosis, second: Diagnosis): Diagnosis => ({
  ...first,
  summary: `${first.summary} ${second.summary}`,
  remedy: `${first.remedy} ${second.remedy}`,
  commands: [...first.commands, ...second.commands],
});

/** Adds an incident for each removal in the wrong order. It takes in that of a chain with no other member. */
export function removalIncidents(
  context: DeletionContext,
  terminating: Terminating[],
  ofChains: Incident[],
): Incident[] {
  const chains = new Map(ofChains.map((each) => [each.id, each]));
  const reported = new Set(chains.keys());
  const removals: Incident[] = [];
  for (const item of terminating) {
    if (!isFlux(item) || !isUnsafeYet(context, item.since)) continue;
    const unsafe = underDependents(context, item, reported.has(item.chain)) ?? afterDependencies(context, item);
    if (!unsafe) continue;
    const chain = chains.get(item.chain);
    const own = chain && sameRef(chain.root, item) && chain.affectedCount === 0 ? chain : undefined;
    if (own) chains.delete(own.id);
    const { diagnosis, severity, affected } = unsafe;
    const { since, stale, message = null } = item;
    const rest = { type: 'removal' as const, severity, affected, since, stale, message };
    removals.push(
      incident({ ...rest, root: toRef(item), diagnosis: own ? joined(diagnosis, own.diagnosis) : diagnosis }),
    );
  }
  return [...chains.values(), ...removals];
}
