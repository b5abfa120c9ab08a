import type { LagReason } from '../../api/lag';
import type { FluxObject } from '../../flux/object';
import { describeRef, sameRef, toRef } from '../../flux/ref';
import { sameRevision, shortRevision } from '../../flux/revision';
import { formatDuration } from '../../formats/duration';
import { msOrNull } from '../../formats/time';
import { type LagDraft, naming, sentence, type Text } from '../permissions/mentions';
import type { AssessedContext, Assessment } from '../status/analysers';
import { applyDelay, behind, type Counts, type Delay, intervalOf, UNCOUNTED } from './delay-reasons';
import { storedAtOf } from './fetch-log';
import type { Input } from './inputs';
import { artifactLag, type LagContext } from './object-lag';
import type { RevisionOrder } from './revision-order';
import { lastRunAt, SECOND, unobservedChanges } from './runs';
import { type SourceGap, sourceGap } from './source-lag';
import { trackedRefOf } from './tracked-ref';

const NONE: ReadonlySet<number> = new Set();
const gaps = new WeakMap<AssessedContext, Map<FluxObject, SourceGap>>();

/** Thousands of objects may ask about one source in one assessment. */
function gapOf(source: FluxObject, held: string, revisionOrder: RevisionOrder, context: AssessedContext): SourceGap {
  const known = gaps.get(context) ?? new Map<FluxObject, SourceGap>();
  const gap = known.get(source) ?? sourceGap(source, held, revisionOrder, context);
  gaps.set(context, known.set(source, gap));
  return gap;
}

/** The commits after `from`, up to `to`, that matter to an input. Null where they differ and git cannot tell. */
export function missingCommits(
  { source, builds }: Input,
  from: string | null,
  to: string | null,
  revisionOrder: RevisionOrder,
): ReadonlySet<number> | null {
  if (from === to || sameRevision(from, to)) return NONE;
  const tracked = trackedRefOf(source);
  const range =
    builds && revisionOrder.range(tracked, { revision: from, origin: null }, { revision: to, origin: null });
  return (range && builds && revisionOrder.git(tracked)?.relevant(range, builds)) ?? null;
}

/** Whether the cluster itself shows a change that the object has not taken, whatever git says. */
const isEvident = (object: FluxObject, { via, current, config }: Input): boolean =>
  !current && (via === 'manifest' ? object.suspended && unobservedChanges(object) > 1 : config?.exact === true);

/** Where git cannot tell, only a link on which the object is known to trail counts. */
const mayLack = ({ via, current, needs }: Input, own: boolean): boolean =>
  own ? via !== 'manifest' && !current && needs !== 'new-chart-version' : via === 'artifact';

interface Judging {
  object: FluxObject;
  assessment: Assessment;
  context: AssessedContext;
  revisionOrder: RevisionOrder;
}

/** Why the object lacks a change on this input, told of the place nearest to it where one waits. */
function delayOn(input: Input, judging: Judging): Delay | null {
  const { object, context, revisionOrder } = judging;
  const { source, hops } = input;
  if (!source.revision) return null;
  const gap = gapOf(source, source.revision, revisionOrder, context);
  const places = [
    { object, revision: input.revision },
    ...hops.toReversed(),
    { object: source, revision: source.revision },
  ];
  for (const [at, { object: holder, revision }] of places.entries()) {
    const next = places[at + 1];
    const missing = missingCommits(input, revision, next ? next.revision : gap.target.revision, revisionOrder);
    const lacks = (missing ? missing.size > 0 : mayLack(input, at === 0)) || (at === 0 && isEvident(object, input));
    if (!lacks || (!next && !gap.delay)) continue;
    const heldBy = at === 0 ? {} : { heldBy: toRef(holder) };
    if (!next && gap.delay) return { ...gap.delay, summary: anonymous(gap.delay.summary), ...heldBy };

    const tracked = trackedRefOf(source);
    const git = revisionOrder.git(tracked);
    const oldest = missing?.size ? git?.graph.at(Math.min(...missing)) : undefined;
    const fetchedAt = revisionOrder.log.leftAt(source, revision)?.at ?? storedAtOf(source);
    const appliedAt = input.via === 'manifest' ? msOrNull(object.appliedAt) : null;
    const passedAt = at === 0 ? (input.config?.to ?? appliedAt ?? (next && storedAtOf(next.object))) : null;
    const times = {
      wanted: gap.delay?.wanted ?? source.revision,
      since: Math.min(
        (oldest && git?.landedAt(tracked, oldest.sha)) ?? passedAt ?? fetchedAt ?? context.now,
        context.now,
      ),
      startedAt: passedAt ?? fetchedAt,
    };
    return at === 0 ? ownDelay(input, judging, times) : { ...heldDelay(holder, context, times), ...heldBy };
  }
  return null;
}

type Times = Parameters<typeof applyDelay>[2];

const anonymous = (text: Text, fallback = 'A change waits at something that you may not see.'): Text =>
  naming([], text, fallback);

function ownDelay(
  { via, needs, config, source }: Input,
  { object, assessment, context }: Judging,
  times: Times,
): Delay {
  const delay = applyDelay(object, assessment, times, context);
  if (needs === 'new-chart-version') {
    const summary = 'Its chart has changed in git without a new version, so Flux does not deploy the change.';
    return { ...delay, reason: 'same-chart-version', overdue: true, summary };
  }
  if (via === 'manifest' && object.suspended)
    return { ...delay, overdue: true, summary: 'It is suspended, so the changes to its manifest are not acted on.' };
  if (needs !== 'next-run' || assessment.status !== 'ready' || delay.reason !== 'applying') return delay;
  const every = formatDuration(intervalOf(object));
  const dueAt = (lastRunAt(object) ?? context.now) + intervalOf(object) * SECOND;
  const what = config
    ? `${describeRef(config.ref)} ${config.exact ? 'has' : 'may have'} changed`
    : sentence`${source} has changed`;
  const summary = sentence`${what} since the last run, which comes every ${every}.`;
  return { ...delay, reason: 'next-run', dueAt, summary: anonymous(summary, `A change waits for its next run.`) };
}

const HOLDER_WORDS: Partial<Record<Assessment['status'], [LagReason, string]>> = {
  suspended: ['suspended', 'is suspended'],
  failed: ['blocked', 'is failing'],
  blocked: ['blocked', 'is blocked'],
  terminating: ['blocked', 'is being deleted'],
};

function heldDelay(holder: FluxObject, context: AssessedContext, times: Times): Delay {
  const assessment = context.assessmentOf(holder) ?? {
    status: 'unknown',
    reason: null,
    message: null,
    obstacles: [],
  };
  const delay = applyDelay(holder, assessment, times, context);
  const [reason, words] = HOLDER_WORDS[assessment.status] ?? [delay.reason, 'has yet to pass it on'];
  const revision = shortRevision(times.wanted);
  const summary = sentence`${revision} is fetched, but ${holder} ${words}.`;
  return { ...delay, reason, summary: anonymous(summary, `${revision} is fetched, but what delivers it ${words}.`) };
}

/** Over all of an object's inputs from one repository, so that a commit counts once. */
function countsOf(inputs: Input[], { source }: Input, { context, revisionOrder }: Judging): Counts {
  const tracked = trackedRefOf(source);
  const { target } = gapOf(source, source.revision ?? '', revisionOrder, context);
  const alike = inputs.filter((input) => sameRef(input.source, source));
  const missing = alike.map((input) => missingCommits(input, input.revision, target.revision, revisionOrder));
  const lengths = alike
    .filter((_, at) => missing[at]?.size !== 0)
    .map(({ revision }) => revisionOrder.range(tracked, { revision, origin: null }, target)?.added.length ?? 0);
  const relevant = new Set(missing.flatMap((places) => [...(places ?? [])]));
  return { commits: Math.max(0, ...lengths) || null, relevantCommits: relevant.size || null };
}

/** A new revision is not running until the workloads that it changed have rolled out. */
function rolloutLag({ object, context }: Judging): LagDraft | null {
  const [workload] = context.workloadsOf(object)?.unready.filter(({ newSpec }) => newSpec) ?? [];
  if (!workload || !object.revision) return null;
  const overdue = workload.state === 'failed';
  const summary = `${shortRevision(object.revision)} is applied, but a workload ${overdue ? 'cannot roll out' : 'is still rolling out'}.`;
  const since = msOrNull(workload.appliedAt ?? workload.since);
  const reason = overdue ? 'unhealthy' : 'applying';
  return behind({ stage: 'apply', reason, summary, wanted: object.revision, since, overdue }, UNCOUNTED);
}

/** The lag of any object, by all the ways in which a commit reaches it. Null for a kind that has none. */
export function lagOf(
  object: FluxObject,
  assessment: Assessment,
  context: AssessedContext,
  lagContext: LagContext,
): LagDraft | null {
  if (object.malformed || object.deletedAt) return null;
  const { revisionOrder, view } = lagContext;
  const judging = { object, assessment, context, revisionOrder };
  const own = artifactLag(object, assessment, context, lagContext);
  const inputs = lagContext.inputs.of(object, { get: context.get, entry: (ref) => view.get(ref) });
  const indirect = inputs.filter(
    ({ source, hops }) => hops.length > 0 || !object.sourceRef || !sameRef(source, object.sourceRef),
  );
  const delays = indirect.flatMap((input) => {
    const delay = delayOn(input, judging);
    return delay ? { input, delay } : [];
  });
  const worst = delays.find(({ delay }) => delay.overdue) ?? delays[0];
  const ownMatters = own?.behind && own.relevantCommits !== 0;
  if (!worst) return suspendedIsOverdue(ownMatters ? own : (rolloutLag(judging) ?? own));

  const counts = countsOf(inputs, worst.input, judging);
  const stale = revisionOrder.git(trackedRefOf(worst.input.source))?.problem ? { stale: true } : {};
  if (!ownMatters || (worst.delay.overdue && !own.overdue))
    return suspendedIsOverdue({ ...behind(worst.delay, counts), ...stale });
  // A source's own counts are of its own repository.
  return suspendedIsOverdue(object.source || counts.commits === null ? own : { ...own, ...counts });
}

/** No interval ends a suspension, so a change that is known to wait for one is late at once. */
const suspendedIsOverdue = (lag: LagDraft | null): LagDraft | null =>
  lag?.reason === 'suspended' && lag.relevantCommits ? { ...lag, overdue: true } : lag;
