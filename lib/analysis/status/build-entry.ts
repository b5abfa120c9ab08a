import type { Resource } from '../../api/resource';
import type { FluxObject } from '../../flux/object';
import { bringsChange } from '../../flux/own-state';
import { sameRef, toRef } from '../../flux/ref';
import { type Mention, render, renderDiagnosis, renderWarning } from '../permissions/mentions';
import type { Entry } from '../view/entry';
import { isStale } from '../view/kind-coverage';
import { unreportedFailures, workloadWarnings } from '../workloads/failing-workloads';
import type { Analysers, Assessment, ClusterContext } from './analysers';
import { MAX_ROOTS } from './assess-status';
import { estimateFailingRevision, estimateSince } from './estimate-since';
import { type WarningContext, warningsOf } from './warnings';

/** Shared, since most of 100,000 entries have no root cause and no mention. */
const NONE: never[] = [];

/** The verdict on one object. `previous` is the last one on the same UID, and is where time comes from. */
export function buildEntry(
  key: string,
  object: FluxObject,
  assessment: Assessment,
  previous: Entry | undefined,
  context: WarningContext & ClusterContext,
  analysers: Analysers,
): Entry {
  const { status, reason, message, obstacles } = assessment;
  const since = sinceOf(object, assessment, previous, context);
  const failing = status === 'failed' || status === 'blocked';
  const mentions: Mention[] = [];
  const lag = analysers.lag(object, assessment, context);
  const diagnosis = failing ? analysers.diagnose(object, assessment, context) : null;
  const workloads = context.workloadsOf(object);
  const warnings = [
    ...workloadWarnings(object, unreportedFailures(status, message, workloads)),
    ...warningsOf(object, status, since, context, analysers.lookups),
  ];
  const resource: Resource = {
    cluster: object.cluster,
    kind: object.kind,
    namespace: object.namespace,
    name: object.name,
    uid: object.uid,
    status,
    reason,
    message,
    since,
    revision: object.revision,
    stale: isStale(context.cluster, object.kind),
    warnings: warnings.map((each) => renderWarning(each, mentions)),
    lag: lag && { ...lag, summary: lag.summary && render(lag.summary, mentions) },
    diagnosis: diagnosis && renderDiagnosis(diagnosis, mentions),
    blockedBy: failing
      ? obstacles.flatMap(({ ref, cycle }) => cycle?.slice(0, MAX_ROOTS) ?? toRef(ref)).slice(0, MAX_ROOTS)
      : NONE,
  };

  const settled = status === 'reconciling' ? (previous?.settled ?? null) : { status, reason, message, since };
  const sameFailure = previous?.settled?.status === settled?.status;
  const settledFailing = settled?.status === 'failed' || settled?.status === 'blocked';
  const troubleRevision = !settledFailing
    ? null
    : ((sameFailure ? previous?.troubleRevision : null) ??
      estimateFailingRevision(object, object.sourceRef ? context.get(object.sourceRef) : undefined));
  const others = mentions.filter(({ refs }) => refs.some((ref) => !sameRef(ref, object)));
  const fault = faultOf(object, assessment);
  return {
    key,
    object,
    resource,
    mentions: others.length > 0 ? others : NONE,
    fault,
    settled,
    troubleRevision,
    workloads,
  };
}

function sinceOf(
  object: FluxObject,
  assessment: Assessment,
  previous: Entry | undefined,
  context: ClusterContext,
): string | null {
  const { status } = assessment;
  const { now } = context;
  if (status === 'terminating') return object.deletedAt;
  if (previous?.resource.status === status) return previous.resource.since;
  if (previous?.settled?.status === status) return previous.settled.since;
  const witnessed = previous !== undefined && !previous.resource.stale;
  const estimate = witnessed ? null : notBeforeRoot(estimateSince(object, status), assessment, context);
  if (!witnessed && estimate === null && status !== 'reconciling') return null;
  // A cluster's clock may run ahead of ours.
  return estimate && Date.parse(estimate) < now ? estimate : new Date(now).toISOString();
}

/** An object's own signs may point further back than the failure that it waits on. */
function notBeforeRoot(
  since: string | null,
  { status, obstacles }: Assessment,
  { get }: ClusterContext,
): string | null {
  const [only] = obstacles;
  const root = status === 'blocked' && obstacles.length === 1 && only?.type === 'failed' ? get(only.ref) : undefined;
  const began = root && estimateSince(root, 'failed');
  return since && began && Date.parse(began) > Date.parse(since) ? began : since;
}

function faultOf(object: FluxObject, { status, obstacles }: Assessment): Entry['fault'] {
  const [first] = obstacles;
  if (!first) return status === 'failed' ? 'failure' : null;
  return first.type === 'cycle' && sameRef(first.ref, object) ? 'cycle' : null;
}

/** Whether the object was ready, and runs again on its interval with nothing new to apply. */
export const isOnIdleRun = ({ resource, settled, object }: Entry): boolean =>
  resource.status === 'reconciling' && settled?.status === 'ready' && !bringsChange(object);
