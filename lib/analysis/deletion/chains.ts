import type { Link, Terminating } from '../../api/deletion';
import type { Diagnosis } from '../../api/diagnosis';
import type { Incident } from '../../api/incident';
import type { Ref } from '../../api/ref';
import { describeRef, refKey, sameRef, toRef } from '../../flux/ref';
import { incidentId } from '../incidents/incident-id';
import { adviceOn } from './advice';
import { type Deleting, kubectlOn, type Scene } from './findings';
import { DEPENDENCY_GONE } from './flux-holds';
import { type Hold, heldHere, nameSome } from './hold';
import { groupBy, type Holders, holdersIn } from './holders';
import { IN_GRACE } from './kubernetes-holds';
import { withLastResort } from './last-resort';
import { incidentOf, isUnsafeYet, removalIncidents } from './removal-incidents';

const MAX_LINKS = 100;
const MAX_MESSAGE = 2000;

interface Step extends Holders {
  object: Deleting;
  since: string;
  stuck: boolean;
}

/** A step at which a cause was found. */
type End = Step & { hold: Hold };

const isEnd = (step: Step): step is End => step.hold !== null;

/** Causes that say only that something has not happened yet yield to those that say why. */
const vagueness = ({ hold: { diagnosis } }: End): number =>
  diagnosis.cause === IN_GRACE ? 2 : /pending$|^unknown$/.test(diagnosis.cause) ? 1 : 0;

const mostTellingFirst = (a: End, b: End): number =>
  vagueness(a) - vagueness(b) || a.since.localeCompare(b.since) || a.object.uid.localeCompare(b.object.uid);

const distinct = (refs: Ref[]): Ref[] => [...new Map(refs.map((ref) => [refKey(ref), toRef(ref)])).values()];

const circle = (object: Deleting): Hold =>
  heldHere(object, {
    cause: 'deletion-cycle',
    title: 'Deleted objects wait for each other',
    summary: `${describeRef(object)} waits for objects that wait for it.`,
    remedy: 'Break the circle at the object whose finalizer guards least.',
    commands: [kubectlOn(object, 'describe')],
  });

/** Everything that can be reached, the start included. A Set visits what is added while it is walked. */
function reach<T>(start: T, next: (item: T) => T[]): T[] {
  const seen = new Set([start]);
  for (const item of seen) for (const other of next(item)) seen.add(other);
  return [...seen];
}

/** The end's diagnosis, told from the top of the chain. */
function seenFrom(tops: Deleting[], { hold, object }: End): Diagnosis {
  const above = tops.filter((top) => top !== object);
  if (above.length === 0) return hold.diagnosis;
  const summary = `${hold.diagnosis.summary} That holds ${nameSome(above)}.`;
  return { ...hold.diagnosis, summary };
}

/** Follows every Terminating object of a cluster to what really holds it. Objects that are linked are one chain. */
export function analyseTerminating(scene: Scene): { terminating: Terminating[]; incidents: Incident[] } {
  const holdersOf = holdersIn(scene);
  const steps = new Map<Deleting, Step>();
  for (const object of scene.deleting) {
    const deadline = Date.parse(object.deletedAt);
    const since = new Date(deadline - object.graceSeconds * 1000).toISOString().replace('.000', '');
    steps.set(object, { object, since, stuck: scene.now >= deadline + scene.stuckAfterMs, ...holdersOf(object) });
  }
  const below = (step: Step): Step[] => step.waitsFor.flatMap(({ object }) => steps.get(object) ?? []);
  const endsOf = (step: Step): End[] => reach(step, below).filter(isEnd).sort(mostTellingFirst);
  for (const step of steps.values()) {
    const inCircle = (): boolean => below(step).some((next) => reach(next, below).includes(step));
    if (!step.hold && endsOf(step).length === 0 && inCircle()) step.hold = circle(step.object);
  }

  const knots = (step: Step): string[] => [
    step.object.uid,
    ...step.waitsFor.map(({ object }) => object.uid),
    ...(step.hold?.outside.map(refKey) ?? []),
  ];
  const tied = groupBy(steps.values(), knots);
  const placed = new Set<Step>();
  const terminating: Terminating[] = [];
  const incidents: Incident[] = [];

  for (const first of steps.values()) {
    if (placed.has(first)) continue;
    const members = reach(first, (step) =>
      knots(step).flatMap((knot) => {
        const others = tied.get(knot) ?? [];
        tied.delete(knot);
        return others;
      }),
    );
    for (const member of members) placed.add(member);
    const [end] = members.filter(isEnd).sort(mostTellingFirst);
    if (!end) continue;
    const chain = incidentId(end.hold.root, end.hold.diagnosis.cause);
    const items = members.map((member) => describe(scene, member, endsOf(member), chain));
    for (const item of items) terminating.push(item);

    const { cause } = end.hold.diagnosis;
    const unsafe = cause === DEPENDENCY_GONE;
    const due = members.some(({ stuck }) => stuck) || (unsafe && isUnsafeYet(scene, end.since));
    if (!due || cause === IN_GRACE) continue;
    const held = new Set(members.flatMap(below));
    const tops = members.filter((member) => !held.has(member)).map(({ object }) => object);
    incidents.push(
      incidentOf(end.hold.root, seenFrom(tops, end), {
        type: unsafe ? 'removal' : 'terminating',
        severity: 'warning',
        message: end.hold.message,
        since: items.map(({ since }) => since).sort()[0] ?? null,
        affected: distinct(items).filter((ref) => !sameRef(ref, end.hold.root)),
        stale: items.some(({ stale }) => stale),
      }),
    );
  }
  terminating.sort((a, b) => a.since.localeCompare(b.since) || a.uid.localeCompare(b.uid));
  return { terminating, incidents: removalIncidents(scene, terminating, incidents) };
}

function describe(
  scene: Scene,
  { object, since, stuck, waitsFor, hold }: Step,
  ends: End[],
  chain: string,
): Terminating {
  const links: Link[] = waitsFor.map(({ object: other, relation }) => ({ ...toRef(other), uid: other.uid, relation }));
  const blockers = ends.flatMap((end): Ref[] =>
    end.hold.outside.length > 0 ? end.hold.outside : end.object === object ? [] : [end.object],
  );
  const [end] = ends;
  const advice = adviceOn(scene, object);
  const diagnosis = end ? seenFrom([object], end) : null;
  return {
    ...toRef(object),
    group: object.group,
    uid: object.uid,
    stuck,
    since,
    finalizers: advice.map(({ name }) => name),
    blockedBy: distinct(blockers).slice(0, MAX_LINKS),
    diagnosis: diagnosis && stuck && links.length === 0 ? withLastResort(diagnosis, advice) : diagnosis,
    stale: object.stale,
    chain,
    heldBy: [...(hold?.outside ?? []), ...links].slice(0, MAX_LINKS),
    advice,
    ...(end?.hold.message && { message: end.hold.message.slice(0, MAX_MESSAGE) }),
  };
}
