import type { CommitObject, CommitSource, CommitState } from '../../api/commit';
import { fetchesGit, fetchesOci } from '../../flux/kinds';
import { conditionOf } from '../../flux/object';
import { ownState } from '../../flux/own-state';
import { describeRef, toRef } from '../../flux/ref';
import { parseChartVersion, sameChartVersion, sameRevision, shortRevision } from '../../flux/revision';
import { isoOrNull, msOrNull } from '../../formats/time';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import { buildOf } from './build-inputs';
import { fetchTime, storedAtOf } from './fetch-log';
import { revisionsUsed } from './find-commits';
import type { CommitChange } from './git-facts';
import { deployedArtifact } from './object-lag';
import { commitAt, earliest, type RevisionOrder } from './revision-order';
import { describeTrackedRef, isPinned, trackedRefOf } from './tracked-ref';

export interface CommitSearch {
  view: FleetView;
  revisionOrder: RevisionOrder;
  sha: string;
  /** Null without git. */
  change: CommitChange | null;
}

const MESSAGE_CHARS = 2000;
/** A new artifact wakes a Kustomization at once, but the controller may have a queue. */
const WAKE_MS = 60_000;

/** One commit's way through one source, and through all that reads from it. */
export class SourceProgress {
  private readonly answers = new Map<string | null, boolean | null>();
  readonly fetched: boolean | null;
  /** False where the source follows a tag or a branch that the commit is not on. */
  readonly expected: boolean;
  private readonly fetchedAt: number | null;
  /** When the source fetched something later; null until it has. */
  private readonly passedAt: number | null;
  private readonly committedAt: number | null;

  constructor(
    private readonly source: Entry,
    private readonly search: CommitSearch,
  ) {
    const { object } = source;
    const { revisionOrder, sha, view } = search;
    const tracked = trackedRefOf(object);
    const usedBefore = (): boolean =>
      tracked.follows === 'branch' &&
      !revisionOrder.log.order(tracked.key)?.get(sha)?.dropped &&
      [...revisionsUsed(view, source)].some((revision) => commitAt(tracked, { revision, origin: null }) === sha);
    this.fetched = revisionOrder.contains(object, object.revision, sha) ?? (usedBefore() || null);
    this.answers.set(object.revision, this.fetched);
    const newest = revisionOrder.newest(tracked)?.revision;
    this.expected = this.fetched === true || (newest ? this.includes(newest) !== false : !isPinned(tracked));
    const fetches = revisionOrder.log.fetchesOf(object);
    const first = this.fetched ? fetches.find(({ revision }) => this.includes(revision)) : undefined;
    // The first artifact that was seen may have been stored long after an older commit arrived.
    this.fetchedAt = first && (first !== fetches[0] || commitAt(tracked, first) === sha) ? fetchTime(first) : null;
    const next = first && fetches[fetches.indexOf(first) + 1];
    this.passedAt = next ? fetchTime(next) : null;
    this.committedAt = revisionOrder.git(tracked)?.graph.get(sha)?.time ?? null;
  }

  step(): CommitSource {
    const { object, resource } = this.source;
    const state = this.fetched ? 'fetched' : this.fetched === false ? 'not-fetched' : 'unknown';
    const { revision, lag } = resource;
    return { ...toRef(object), state, at: isoOrNull(this.fetchedAt), revision, summary: this.sourceSummary(), lag };
  }

  /** Kustomizations, the releases that they change, and releases of charts in the repository. */
  objects(): CommitObject[] {
    const { view, revisionOrder } = this.search;
    return view.dependents(this.source.resource).flatMap((entry) => {
      const { object } = entry;
      if (object.kind === 'HelmChart') return this.chartReleases(entry);
      if (object.release && fetchesOci(this.source.object.kind)) {
        const applied = this.includes(deployedArtifact(object, this.source.object, revisionOrder));
        return this.progress(entry, null, applied, this.deployedAt(entry));
      }
      if (!object.kustomization) return [];
      const own = this.progress(entry, this.affects(entry), this.includes(object.revision), this.appliedAt(entry));
      return own.affected === false ? own : [own, ...this.childReleases(entry, own)];
    });
  }

  private includes(revision: string | null): boolean | null {
    if (!this.answers.has(revision)) {
      const { object } = this.source;
      const held = sameRevision(revision, object.revision) && this.answers.has(object.revision);
      this.answers.set(
        revision,
        held ? this.fetched : this.search.revisionOrder.contains(object, revision, this.search.sha),
      );
    }
    return this.answers.get(revision) ?? null;
  }

  private sourceSummary(): string {
    const { object, resource } = this.source;
    const tracked = trackedRefOf(object);
    const [name, held] = [describeRef(object), shortRevision(object.revision ?? 'nothing')];
    const exact = commitAt(tracked, { revision: object.revision, origin: object.originRevision }) === this.search.sha;
    if (this.fetched) return exact ? `${name} holds it.` : `${name} holds ${held}, which contains it.`;
    if (this.fetched === null) return `${name} holds ${held}, and nothing shows whether that contains it.`;
    if (isPinned(tracked)) return `${name} is pinned to ${describeTrackedRef(tracked)}, which does not contain it.`;
    if (!this.expected) return `${name} follows ${tracked.name}, which does not contain it.`;
    return (resource.lag?.behind && resource.lag.summary) || `${name} holds ${held}, which does not contain it.`;
  }

  private affects({ object }: Entry): boolean | null {
    const build = buildOf(object);
    const { change } = this.search;
    const measurable = fetchesGit(this.source.object.kind) && !this.source.object.source?.includes;
    return change && build && measurable ? change.touches(build) : null;
  }

  /** The object's failure is older than the commit, and Flux has yet to say whether the commit mends it. */
  private awaitsRetry({ object, resource }: Entry): boolean {
    const arrived = this.fetchedAt ?? this.committedAt;
    if (arrived === null || (msOrNull(resource.since) ?? arrived) >= arrived) return false;
    const failedWithIt =
      object.kustomization?.history.some(
        ({ status, revision }) => status.endsWith('Failed') && this.includes(revision),
      ) ??
      object.release?.history.some(
        ({ status, lastDeployed }) => status === 'failed' && (msOrNull(lastDeployed) ?? 0) >= arrived,
      );
    if (failedWithIt) return false;
    const { phase } = ownState(object);
    if (phase !== 'failed') return phase === 'progressing' || phase === 'awaits-dependency';
    const ranSince = (msOrNull(conditionOf(object, 'Ready')?.lastTransitionTime) ?? arrived) >= arrived;
    const now = msOrNull(this.search.view.at) ?? Date.now();
    return (
      object.kustomization !== null && !ranSince && !this.includes(object.attemptedRevision) && now < arrived + WAKE_MS
    );
  }

  private progress(entry: Entry, affected: boolean | null, applied: boolean | null, at: number | null): CommitObject {
    const { object, resource } = entry;
    const { status, revision, blockedBy } = resource;
    const base = { ...toRef(object), revision, affected, message: null, blockedBy: [] };
    const as = (state: CommitState, summary: string, time: number | null = null): CommitObject => ({
      ...base,
      state,
      summary,
      at: isoOrNull(time),
    });
    if (applied) return as('applied', 'Applied.', at);
    if (this.fetched === false) return as('not-fetched', 'Its source has not fetched the commit.');
    if (this.fetched === null) return as('unknown', 'Nothing shows whether its revision contains the commit.');
    if (applied === null && status === 'ready')
      return as('unknown', 'Nothing shows whether its revision contains the commit.');
    const since = Math.max(msOrNull(resource.since) ?? 0, this.fetchedAt ?? this.committedAt ?? 0) || null;
    const message = resource.message?.slice(0, MESSAGE_CHARS) ?? null;
    if (status === 'failed' && this.awaitsRetry(entry))
      return as('fetched', 'It failed before this commit, and is being tried with it.', this.fetchedAt);
    if (status === 'failed') {
      const fallback = resource.reason === 'HealthCheckFailed' ? 'It is applied, but not healthy.' : 'It fails.';
      return { ...as('failed', resource.diagnosis?.summary ?? fallback, since), message };
    }
    if (status === 'blocked') {
      const by = blockedBy[0] ? describeRef(blockedBy[0]) : 'what it waits on';
      return { ...as('blocked', `Blocked by ${by}.`, since), message, blockedBy };
    }
    if (status === 'suspended' || status === 'terminating') return as('blocked', `It is ${status}.`, since);
    const waiting = resource.lag?.stage === 'apply' ? resource.lag.summary : null;
    return as('fetched', waiting ?? 'It is being applied.', this.fetchedAt);
  }

  /** An entry of its history is reused while the manifests stay the same, so it may have begun before the fetch. */
  private appliedAt({ object }: Entry): number | null {
    const first = earliest(
      ...(object.kustomization?.history ?? [])
        .filter(({ status, revision }) => status === 'ReconciliationSucceeded' && this.includes(revision))
        .map(({ firstReconciled }) => msOrNull(firstReconciled)),
    );
    return first === null || this.fetchedAt === null ? null : Math.max(first, this.fetchedAt);
  }

  /** The release's first good deployment since the fetch. */
  private deployedAt({ object }: Entry): number | null {
    const times = (object.release?.history ?? [])
      .filter(({ status }) => status === 'deployed' || status === 'superseded')
      .map(({ lastDeployed }) => msOrNull(lastDeployed));
    return earliest(
      ...times.filter((time) => (time ?? 0) >= (this.fetchedAt ?? this.committedAt ?? Number.POSITIVE_INFINITY)),
    );
  }

  private chartReleases(chart: Entry): CommitObject[] {
    const { object } = chart;
    const affected = this.affects(chart);
    // A chart notes its source's revision before it builds.
    const building = chart.resource.status === 'failed' || chart.resource.status === 'reconciling';
    const built = !building && this.includes(object.source?.observedSourceRevision ?? null);
    // Unless it is versioned by revision, a chart is packaged again only when Chart.yaml has a new version.
    const commitTime = this.committedAt ?? 0;
    const skipped =
      built &&
      affected &&
      !parseChartVersion(object.revision ?? '').hash &&
      (storedAtOf(object) ?? commitTime) < commitTime;
    return this.search.view.dependents(chart.resource).map((release) => {
      const applied = built && sameChartVersion(release.object.revision, object.revision);
      const own = this.progress(
        chart.resource.status === 'failed'
          ? { ...release, resource: { ...chart.resource, revision: release.resource.revision } }
          : release,
        affected,
        applied,
        this.deployedAt(release),
      );
      if (!skipped) return own;
      return {
        ...own,
        state: 'blocked',
        at: isoOrNull(this.fetchedAt),
        summary: 'The commit changes the chart but not its version, so Flux has not packaged it again.',
      };
    });
  }

  /** A release whose manifest the commit changes has the commit only once Helm has acted on it. */
  private childReleases(parent: Entry, own: CommitObject): CommitObject[] {
    const { view, change, sha } = this.search;
    const current =
      commitAt(trackedRefOf(this.source.object), {
        revision: parent.object.revision,
        origin: parent.object.originRevision,
      }) === sha;
    return view.children(parent.resource).flatMap((child) => {
      const { object, resource } = child;
      if (!object.release) return [];
      const named =
        change?.releases.has(object.name) || change?.paths.some((path) => path.split(/[/.]/).includes(object.name));
      const settled = resource.status === 'ready' && !resource.lag?.behind;
      const unreadyAt = msOrNull(resource.since) ?? 0;
      const inItsTime = current || unreadyAt < (this.passedAt ?? 0);
      const unreadySinceFetch = !settled && inItsTime && this.fetchedAt !== null && unreadyAt >= this.fetchedAt;
      if (!named && (change || !unreadySinceFetch)) return [];
      const deployedAt = this.deployedAt(child);
      const reached =
        own.state === 'applied' ||
        (this.includes(parent.object.attemptedRevision) && parent.resource.reason === 'HealthCheckFailed');
      const applied =
        reached && (settled || (!current && !unreadySinceFetch && own.state === 'applied' && deployedAt !== null));
      if (reached || !this.fetched)
        return this.progress(child, named ? true : null, Boolean(applied), deployedAt ?? msOrNull(own.at));
      const held = own.state === 'failed' || own.state === 'blocked';
      return {
        ...this.progress(child, true, false, null),
        state: held ? 'blocked' : own.state,
        at: own.at,
        summary: `${held ? 'Blocked by' : 'Waits for'} ${describeRef(parent.object)}, which applies it.`,
        message: null,
        blockedBy: held ? [toRef(parent.object)] : [],
      };
    });
  }
}
