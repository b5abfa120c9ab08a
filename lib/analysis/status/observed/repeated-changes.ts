import type { Ref } from '../../../api/ref';
import { type FluxObject, trueCondition } from '../../../flux/object';
import { refKey } from '../../../flux/ref';
import type { Change, RunEvent } from '../../../flux/run-event';
import { MINUTE, msOrNull } from '../../../formats/time';

/** Something done in this many runs in a row is no coincidence. */
export const IN_A_ROW = 3;
/** Past a burst, a controller sends only one Event in five minutes about each object. */
const EVENT_PAUSE_MS = 6 * MINUTE;
const MAX_STREAKS = 50;

interface Streak extends Change {
  runs: number;
  at: number;
  /** Whether it happened since the last run's end. */
  inThisRun: boolean;
  /** The Event as it was listed, which tells of runs before Headway watched. */
  listed: Pick<RunEvent, 'uid' | 'count' | 'firstAt' | 'at'> | null;
}

/** What is asked of a Kustomization. Without a digest, any new revision may build something new. */
const buildOf = ({ generation, kustomization, attemptedRevision }: FluxObject): string =>
  `${generation} ${kustomization?.buildDigest ?? attemptedRevision}`;

/** What is asked of a release. */
const requestOf = ({ generation, attemptedRevision, release }: FluxObject): string =>
  [generation, attemptedRevision, release?.attemptedDigests, release?.lastHandledForceAt].join(' ');

const longestGapMs = ({ intervalSeconds }: FluxObject): number => (intervalSeconds ?? 0) * 1500;

/** How many of a listed Event's repeats came at the interval, and with nothing new to apply. */
function earlierRuns(object: FluxObject, listed: Streak['listed']): number {
  if (!listed || !object.intervalSeconds) return 0;
  const { count, firstAt, at } = listed;
  const askedAt = msOrNull(
    object.kustomization?.history[0]?.firstReconciled ?? object.release?.history[0]?.lastDeployed,
  );
  if (askedAt === null || at - firstAt > (count - 1) * longestGapMs(object)) return 0;
  return Math.min(count - 1, Math.round((at - Math.max(firstAt, askedAt)) / (object.intervalSeconds * 1000)));
}

/**
 * Counts what one cluster's appliers do in run after run, with nothing new asked of them. Events may be dropped, so
 * a count ends only on evidence of a run without the change.
 */
export class RepeatedChanges {
  private readonly streaks = new Map<string, Map<string, Streak>>();
  private readonly upgrades = new Map<string, number>();
  /** The Helm actions that each release's present run has begun. */
  private readonly actions = new Map<string, string>();

  /** Whether the object must be assessed again. */
  noteEvent({ ref, changes, endsRun, uid, count, firstAt, at }: RunEvent, listed: boolean): boolean {
    const key = refKey(ref);
    if (endsRun) return this.endRun(key);
    const streaks = this.streaks.get(key) ?? new Map<string, Streak>();
    for (const change of changes) {
      const id = `${change.action} ${refKey(change.target)}`;
      const streak = streaks.get(id);
      if (streak) Object.assign(streak, { runs: streak.runs + 1, at, inThisRun: true });
      else if (change.action !== 'deleted' && streaks.size < MAX_STREAKS) {
        streaks.set(id, {
          ...change,
          runs: 1,
          at,
          inThisRun: true,
          listed: listed ? { uid, count, firstAt, at } : null,
        });
      }
    }
    if (streaks.size > 0) this.streaks.set(key, streaks);
    return streaks.size > 0;
  }

  noteChange(key: string, before: FluxObject | undefined, after: FluxObject | undefined): void {
    if (!before) return;
    if (before.uid !== after?.uid) {
      for (const counts of [this.streaks, this.upgrades, this.actions]) counts.delete(key);
    } else if (after.release) {
      this.noteRelease(key, before, after);
    } else if (this.streaks.has(key) && buildOf(before) !== buildOf(after)) {
      // A new build accounts for one change, whether its Event or its status is seen first.
      for (const streak of this.streaks.get(key)?.values() ?? []) if (streak.runs < IN_A_ROW) streak.runs--;
    }
  }

  /** For a release that was known, before a restart, to upgrade in every run. */
  rememberUpgrades(key: string): void {
    this.upgrades.set(key, IN_A_ROW);
  }

  upgradesEveryRun(object: FluxObject): boolean {
    return this.upgrades.size > 0 && (this.upgrades.get(refKey(object)) ?? 0) >= IN_A_ROW;
  }

  /** The applied objects that met with one of these actions in each of its last runs. */
  targets(object: FluxObject, actions: Change['action'][], now: number, runs = IN_A_ROW): Ref[] {
    const streaks = this.streaks.size > 0 ? this.streaks.get(refKey(object)) : undefined;
    // No Event tells of a release's run without drift.
    const oldest = object.release ? now - longestGapMs(object) - EVENT_PAUSE_MS : 0;
    return [...(streaks?.values() ?? [])]
      .filter(
        ({ action, at, listed }) =>
          actions.includes(action) && at >= oldest && (listed?.uid ?? object.uid) === object.uid,
      )
      .filter((streak) => streak.runs + earlierRuns(object, streak.listed) >= runs)
      .map(({ target }) => target);
  }

  private endRun(key: string): boolean {
    const streaks = this.streaks.get(key);
    if (!streaks) return false;
    for (const [id, streak] of streaks) {
      if (streak.inThisRun) streak.inThisRun = false;
      else streaks.delete(id);
    }
    if (streaks.size === 0) this.streaks.delete(key);
    return true;
  }

  private noteRelease(key: string, before: FluxObject, after: FluxObject): void {
    const [last, latest] = [before.release?.history[0], after.release?.history[0]];
    if (requestOf(before) !== requestOf(after)) {
      // The upgrade that was asked for is still to come, and does not count.
      this.upgrades.set(key, -1);
      this.streaks.delete(key);
    }
    if (latest && latest.version !== last?.version) {
      const runs = latest.status === 'deployed' ? (this.upgrades.get(key) ?? 0) + 1 : -1;
      this.upgrades.set(key, runs);
    }
    const step = trueCondition(after, 'Reconciling')?.message;
    const actions = this.actions.get(key) ?? '';
    if (step !== undefined) {
      const action = /^Running '([\w ]{1,40})' action/.exec(step)?.[1];
      if (action && !actions.includes(action)) this.actions.set(key, `${actions} ${action}`);
    } else if (trueCondition(before, 'Reconciling')) {
      this.actions.delete(key);
      if (!/upgrade|install/.test(actions)) this.upgrades.delete(key);
      if (after.release?.driftDetection === 'enabled' && !actions.includes('drift')) this.streaks.delete(key);
    }
  }
}
