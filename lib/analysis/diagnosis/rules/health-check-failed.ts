import { describeRef } from '../../../flux/ref';
import { describe, describeApplied, retry } from '../commands';
import type { Rule } from '../rule';
import { awaited, listNamed, podFinding } from '../workloads';

export const rule: Rule = {
  cause: 'health-check-failed',
  title: 'What was applied is not healthy',
  layer: 'fault',
  match(failure) {
    const { object, obstacle, message, reason } = failure;
    if (obstacle?.via === 'health') {
      return {
        summary: `Its health check waits for ${describeRef(obstacle.ref)}, which has failed.`,
        remedy: `Fix ${obstacle.ref.name}; the check then passes by itself.`,
        commands: [describe(obstacle.ref)],
        reconcileHelps: false,
      };
    }
    const checked =
      reason === 'HealthCheckFailed' || /health check (?:failed|timed out)|timeout waiting for: \[/i.test(message);
    if (!checked || object.kind === 'HelmRelease' || reason === 'PruneFailed') return null;
    const objects = awaited(message);
    const pod = podFinding(failure);
    const unhealthy = `${objects.length > 0 ? listNamed(objects) : 'What was applied'} did not become healthy`;
    const absent = /status:? 'NotFound'/.test(message);
    return {
      title: pod ? `Not healthy: ${pod.label}` : rule.title,
      summary: pod
        ? `${unhealthy}: ${pod.clause}.`
        : `${unhealthy}${absent ? ': an object that is checked does not exist' : ''}.`,
      remedy: `The new manifests are applied. ${pod?.remedy ?? (absent ? 'Correct the kind, name and namespace in `healthChecks`, or find what deletes the object.' : 'Look at the status, Pods and events of what is not healthy; if it is only slow to start, raise `spec.timeout`.')}`,
      commands: [
        ...(pod?.commands ?? objects.slice(0, 3).flatMap((each) => describeApplied(failure, each))),
        ...retry(failure),
      ],
      reconcileHelps: !pod && !absent,
    };
  },
};
