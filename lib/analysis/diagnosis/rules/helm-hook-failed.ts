import { capture, innermost } from '../parse-message';
import { onTarget, retry, targetNamespace } from '../remedy-commands';
import type { Rule } from '../rule';

const HOOK =
  /((?:pre|post)-(?:install|upgrade|rollback|delete)) hooks? failed|failed ((?:pre|post)-(?:install|upgrade|rollback|delete))|Hook ((?:pre|post)-\w{1,10}) |Helm (test) failed/;

export const rule: Rule = {
  cause: 'helm-hook-failed',
  title: 'A Helm hook failed',
  layer: 'step',
  match(failure) {
    const { object, message, reason } = failure;
    if (!object.release || /" is invalid|error validating|YAML parse error/.test(message)) return null;
    const hook = capture(message, HOOK) ?? (reason === 'TestFailed' ? 'test' : null);
    if (!hook && !/job (?:\S{1,253} )?failed: (?:BackoffLimit|Deadline)Exceeded/.test(message)) return null;
    const job = capture(message, /job (\w[\w.-]{0,252}) failed/, /Job\/[\w-]{1,63}\/(\w[\w.-]{0,252})/);
    const namespace = targetNamespace(failure);
    return {
      summary: `${hook ? `The ${hook} hook` : 'A hook'} of release ${object.release?.releaseName ?? object.name} failed: ${innermost(message, 120)}.`,
      remedy:
        "Read the log of the hook's Job or Pod and fix what it reports. If it only needs longer, raise `spec.timeout`.",
      commands: [
        ...(job ? onTarget(failure, 'logs', `job/${job}`, '-n', namespace, '--tail=100') : []),
        ...onTarget(failure, 'get', 'jobs,pods', '-n', namespace),
        ...retry(failure),
      ],
    };
  },
};
