import { fetchesOci, fluxKind } from '../../flux/kinds';
import { conditionOf, deployedSnapshot, type FluxObject } from '../../flux/object';
import { parseChartVersion, revisionId, sameChartVersion, sameRevision } from '../../flux/revision';
import { msOrNull } from '../../formats/time';
import type { LagDraft } from '../permissions/mentions';
import type { Assessment, Surroundings } from '../status/advisors';
import type { FleetView } from '../view/fleet-view';
import { type ChartPeers, compareVersions, satisfies } from './chart-peers';
import { allowance, applyDelay, behind, fetchDelay, intervalOf, isFailing, level, UNCOUNTED } from './delay';
import { storedAtOf } from './fetch-log';
import { earliest, type Position, type RevisionOrder } from './revision-order';
import { buildOf } from './scope';
import { countRange, lagBehind, sourceGap } from './source-gap';
import { trackOf } from './track';

export interface LagContext {
  known: RevisionOrder;
  peers: ChartPeers;
  /** Holds the entries that are about to be replaced. */
  view: Pick<FleetView, 'get' | 'dependents'>;
}

/** The lag of any object; null for a kind that has none, and where its source is unknown. */
export function lagOf(
  object: FluxObject,
  assessment: Assessment,
  around: Surroundings,
  context: LagContext,
): LagDraft | null {
  if (object.malformed || object.deletedAt) return null;
  if (fluxKind(object.kind)?.revisions) return sourceLag(object, around, context);
  const source = object.sourceRef && around.get(object.sourceRef);
  if (!source) return null;
  if (object.kind === 'HelmChart') return chartLag(object, source, around, context);
  // Ready without a word of what it runs: nothing says that it is behind.
  if (assessment.status === 'ready' && !object.revision) return null;
  if (object.release) return releaseLag(object, assessment, source, around, context);
  if (!object.kustomization) return null;
  return consumerLag(
    object,
    assessment,
    { revision: object.revision, origin: object.originRevision },
    source,
    around,
    context,
  );
}

function sourceLag(source: FluxObject, around: Surroundings, { known, view }: LagContext): LagDraft | null {
  if (!source.revision) return null;
  const gap = sourceGap(source, source.revision, known, around);
  if (!gap.delay) return gap.level;
  const range = known.range(trackOf(source), { revision: source.revision, origin: source.originRevision }, gap.target);
  const builds = range ? view.dependents(source).flatMap(({ object }) => buildOf(object) ?? []) : [];
  return lagBehind(source, gap.delay, countRange(source, range, builds.length > 0 ? builds : null, known), known);
}

/** For whatever applies a source's own revisions, and has reached `applied`. */
function consumerLag(
  object: FluxObject,
  assessment: Assessment,
  applied: Position,
  source: FluxObject,
  around: Surroundings,
  { known }: LagContext,
): LagDraft | null {
  const held = source.revision ?? applied.revision;
  if (!held) return null;
  const gap = sourceGap(source, held, known, around);
  const caughtUp = sameRevision(applied.revision, held);
  if (caughtUp && !gap.delay) return source.revision ? gap.level : null;

  const track = trackOf(source);
  const range = known.range(track, applied, gap.target);
  const build = buildOf(object);
  const counts = countRange(source, range, build && [build], known);
  if (caughtUp && gap.delay) return lagBehind(source, gap.delay, counts, known);

  const superseded = applied.revision ? known.supersededAt(track, applied.revision, range) : null;
  const left = known.log.leftAt(source, applied.revision);
  const fetchedBy = earliest(left?.at, storedAtOf(source), ...laterAttempts(object));
  // Where the fetch was not seen, the source's interval says by when it will have happened.
  const polledBy = left?.exact || superseded === null ? null : superseded + allowance(intervalOf(source));
  // One that has applied something is older than its creation time says, if it was restored from a backup.
  const floor = Math.max(applied.revision ? 0 : (msOrNull(object.createdAt) ?? 0), lastSuccessOf(object) ?? 0);
  const notBefore = (time: number | null, limit: number): number | null =>
    time === null ? null : Math.min(Math.max(time, limit), around.now);
  const since = notBefore(earliest(superseded, fetchedBy), applied.revision ? 0 : floor);
  const startedAt = notBefore(earliest(fetchedBy, polledBy), floor);
  const delay = applyDelay(object, assessment, { wanted: held, since, startedAt }, around);
  const overdue = delay.overdue || (gap.delay?.overdue ?? false);
  return lagBehind(source, { ...delay, wanted: gap.delay?.wanted ?? held, overdue }, counts, known);
}

const SUCCEEDED = 'ReconciliationSucceeded';

/** A Kustomization that succeeded at this time had all that its source then held. */
const lastSuccessOf = ({ kustomization }: FluxObject): number | null =>
  msOrNull(kustomization?.history.find(({ status }) => status === SUCCEEDED)?.lastReconciled);

/** The first failures at another revision than the applied one: by then the source had moved on. */
function laterAttempts(object: FluxObject): (number | null)[] {
  const lastSuccess = lastSuccessOf(object) ?? 0;
  return (object.kustomization?.history ?? [])
    .filter(({ status, revision }) => status !== SUCCEEDED && !sameRevision(revision, object.revision))
    .map(({ firstReconciled }) => msOrNull(firstReconciled))
    .filter((time) => time !== null && time >= lastSuccess);
}

function chartLag(chart: FluxObject, source: FluxObject, around: Surroundings, context: LagContext): LagDraft | null {
  if (source.kind !== 'HelmRepository') {
    const status = chart.suspended ? 'suspended' : isFailing(chart) ? 'failed' : 'ready';
    // A chart notes its source's revision before it builds, so after a failure only its own version can tell.
    const revision =
      status === 'failed' ? builtFrom(chart, source, context.known) : chart.source?.observedSourceRevision;
    if (!revision) return null;
    const assessment: Assessment = { status, reason: null, message: null, obstacles: [] };
    return consumerLag(chart, assessment, { revision, origin: null }, source, around, context);
  }
  const highest = context.peers.highest(chart, source);
  const range = chart.source?.version ?? '*';
  if (!chart.revision) return null;
  if (satisfies(chart.revision, range) === false) {
    const since = msOrNull(chart.editedAt ?? conditionOf(chart, 'Ready')?.lastTransitionTime);
    return behind(fetchDelay(chart, range, since, around), UNCOUNTED);
  }
  if (!highest || (compareVersions(highest.version, chart.revision) ?? 0) <= 0) return level(chart.revision, false);
  // With an index, the repository polls and its charts follow; in a registry, each chart polls for itself.
  const poller = source.static || chart.suspended || (isFailing(chart) && !isFailing(source)) ? chart : source;
  const since = highest.storedAt && Math.min(Math.max(highest.storedAt, storedAtOf(chart) ?? 0), around.now);
  return behind(fetchDelay(poller, highest.version, since, around), UNCOUNTED);
}

/** The source revision in a chart's version, which it has with `reconcileStrategy: Revision`. */
function builtFrom(chart: FluxObject, source: FluxObject, known: RevisionOrder): string | null {
  const { hash } = parseChartVersion(chart.revision ?? '');
  if (!hash) return null;
  const fetched = known.log.fetchesOf(source).findLast(({ revision }) => revisionId(revision).startsWith(hash));
  return fetched?.revision ?? known.git(trackOf(source))?.graph.withPrefix(hash)[0] ?? null;
}

/** The revision of its OCIRepository that a release runs, as far as its history or its version tells. */
export function deployedArtifact(release: FluxObject, source: FluxObject, known: RevisionOrder): string | null {
  if (!release.revision) return null;
  const snapshot = deployedSnapshot(release.release?.history ?? []);
  if (snapshot?.ociDigest) return snapshot.ociDigest;
  const { version, hash } = parseChartVersion(release.revision);
  const candidates = [source.revision ?? '', ...known.log.fetchesOf(source).map(({ revision }) => revision)];
  const matches = (revision: string): boolean =>
    hash ? revisionId(revision).startsWith(hash) : parseChartVersion(revision.split('@')[0] ?? '').version === version;
  return candidates.find(matches) ?? release.revision;
}

function releaseLag(
  release: FluxObject,
  assessment: Assessment,
  source: FluxObject,
  around: Surroundings,
  context: LagContext,
): LagDraft | null {
  if (fetchesOci(source.kind)) {
    const revision = deployedArtifact(release, source, context.known);
    return consumerLag(release, assessment, { revision, origin: null }, source, around, context);
  }
  const upstream = source.kind === 'HelmChart' && source.sourceRef ? around.get(source.sourceRef) : undefined;
  if (!upstream) return null;
  const inherited = chartLag(source, upstream, around, context);
  const { revision: deployed } = release;
  const waitingFor = (wanted: string, startedAt: number | null): LagDraft => {
    const floor = deployed ? 0 : (msOrNull(release.createdAt) ?? 0);
    const since = startedAt && Math.min(Math.max(startedAt, floor), around.now);
    return behind(applyDelay(release, assessment, { wanted, since, startedAt: since }, around), UNCOUNTED);
  };

  // helm-controller does not pass a new version on to the chart while the release is suspended.
  const asked = upstream.kind === 'HelmRepository' ? release.release?.wantedVersion : null;
  if (asked && deployed && release.suspended && satisfies(deployed, asked) === false) {
    return waitingFor(asked, msOrNull(release.editedAt));
  }
  if (!source.revision || sameChartVersion(source.revision, deployed)) return inherited;
  const history = release.release?.history ?? [];
  const good = history.findIndex(({ status }) => status === 'deployed' || status === 'superseded');
  const attempts = history
    .slice(0, good < 0 ? undefined : good)
    .filter(({ chartVersion }) => chartVersion !== deployed);
  const tried = attempts.map((each) => msOrNull(each.lastDeployed));
  return waitingFor(source.revision, earliest(storedAtOf(source), ...tried, waitingSince(release, context)));
}

/** A chart that is packaged again forgets when it first left the deployed version. */
function waitingSince(release: FluxObject, { view }: LagContext): number | null {
  const { uid, revision, lag } = view.get(release)?.resource ?? {};
  return uid === release.uid && revision === release.revision && lag?.stage === 'apply' ? msOrNull(lag.since) : null;
}
