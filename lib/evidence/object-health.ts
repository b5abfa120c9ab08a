import { clip } from '../analysis/diagnosis/parse-message';
import { podAdvice, podProblem } from '../analysis/diagnosis/pod-problem';
import { conditionIn, workloadHealth } from '../analysis/workloads/kstatus';
import { isWorkloadKind } from '../analysis/workloads/workload-kinds';
import type { Health, InventoryNode } from '../api/evidence';
import { redactText } from '../flux/redact';
import { type JsonObject, number, record, records, text } from '../formats/json';

type Verdict = Pick<InventoryNode, 'health' | 'detail'>;

const verdict = (health: Health, detail: unknown = null): Verdict => ({
  health,
  detail: typeof detail === 'string' && detail ? clip(redactText(detail.slice(0, 4096)), 400) : null,
});

const BUILT_IN: Record<string, (spec: JsonObject, status: JsonObject, object: JsonObject) => Verdict> = {
  'batch/CronJob': (spec) => verdict(spec.suspend ? 'suspended' : 'present', spec.schedule),
  '/Pod': (_spec, status, pod) => {
    const problem = podProblem(pod);
    if (problem) {
      const { label } = podAdvice(problem);
      const said = `${label.charAt(0).toUpperCase()}${label.slice(1)}${problem.detail ? `: ${problem.detail}` : ''}`;
      return verdict(problem.type === 'not-ready' ? 'reconciling' : 'failed', said);
    }
    if (status.phase === 'Succeeded') return verdict('ready', 'Completed');
    const restarts = records(status.containerStatuses).reduce((sum, each) => sum + (number(each.restartCount) ?? 0), 0);
    if (conditionIn(status, 'Ready', 'True')) return verdict('ready', restarts > 0 && `Restarts: ${restarts}`);
    return verdict(status.phase === 'Unknown' ? 'unknown' : 'reconciling', status.phase);
  },
  '/Service': (spec, status) => {
    const pending = spec.type === 'LoadBalancer' && records(record(status.loadBalancer).ingress).length === 0;
    return pending ? verdict('reconciling', 'Its load balancer has no address yet') : verdict('present');
  },
};

function fromConditions(status: JsonObject): Verdict {
  const stalled = conditionIn(status, 'Stalled', 'True');
  if (stalled) return verdict('failed', stalled.message);
  const main =
    records(status.conditions).find(({ type }) => type === 'Ready') ??
    records(status.conditions).find(({ type }) => type === 'Available' || type === 'Programmed');
  if (!main) return verdict('present');
  if (main.status === 'True') return verdict('ready');
  const progressing = main.status === 'Unknown' || conditionIn(status, 'Reconciling', 'True');
  return verdict(progressing ? 'reconciling' : 'failed', text(main.message) ?? main.reason);
}

/** The health of any object, by kstatus's rules, except that no evidence gives `present` and not ready. */
export function healthOf(group: string, kind: string, object: JsonObject): Verdict {
  const [metadata, status] = [record(object.metadata), record(object.status)];
  if (metadata.deletionTimestamp) return verdict('terminating');
  if (isWorkloadKind(group, kind) || (group === 'apps' && kind === 'ReplicaSet')) {
    const { health, detail } = workloadHealth(kind, object);
    return verdict(health, detail);
  }
  const found = BUILT_IN[`${group}/${kind}`]?.(record(object.spec), status, object) ?? fromConditions(status);
  const observed = number(status.observedGeneration);
  const behind = observed !== null && observed < (number(metadata.generation) ?? 0);
  return behind && found.health === 'ready' ? verdict('reconciling', 'Its current spec is not yet observed') : found;
}

/** The containers of a Pod or of a workload's template, init containers last. */
export function containersOf(object: JsonObject): JsonObject[] {
  const own = record(object.spec);
  const job = own.jobTemplate ? record(record(own.jobTemplate).spec) : own;
  const spec = job.template ? record(record(job.template).spec) : job;
  return [...records(spec.containers), ...records(spec.initContainers)];
}
