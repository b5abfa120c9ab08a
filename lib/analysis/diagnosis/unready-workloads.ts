import { describeRef } from '../../flux/ref';
import type { Text } from '../permissions/mentions';
import { naming } from '../permissions/mentions';
import type { Failure } from './failure-messages';
import { capture, type Named, parseNamed } from './parse-message';
import { type PodAdvice, podAdvice, podCommands } from './pod-problem';

/** The objects that a health check or a Helm wait gave up on. */
export function awaited(message: string): Named[] {
  const list = message.slice(0, 8192);
  const ids = [
    ...list.matchAll(/(?:\[|, |resource )([A-Z]\w{0,62}\/[\w.:/-]{1,320}) (?:status: |not ready|\(status )/g),
  ];
  return ids.flatMap(([, id = '']) => parseNamed(id) ?? []);
}

const HOOK =
  /((?:pre|post)-(?:install|upgrade|rollback|delete)) hooks? failed|failed ((?:pre|post)-(?:install|upgrade|rollback|delete))|Hook ((?:pre|post)-\w{1,10}) |Helm (test) failed/;

/** The kind of Helm hook that a message says has failed, such as `pre-upgrade` or `test`. */
export const failedHook = (message: string): string | null => capture(message, HOOK);

export function listNamed(objects: Named[]): string {
  const rest = objects.length - 3;
  return objects.slice(0, 3).map(describeRef).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

type PodFinding = Omit<PodAdvice, 'clause'> & { clause: Text; commands: Text[] };

/** What the failing Pod behind a wait says, once it has been looked up. */
export function podFinding({ object, facts }: Failure): PodFinding | null {
  const problem = object.remote ? null : facts.failingPod(object);
  if (!problem) return null;
  const pod = { cluster: object.cluster, kind: 'Pod', namespace: problem.namespace, name: problem.pod };
  const advice = podAdvice(problem);
  const namesOnlyImage = problem.type === 'image-pull' && problem.image !== null;
  const commands = podCommands(object.cluster, problem).map((command) => naming([pod], command));
  return { ...advice, clause: namesOnlyImage ? advice.clause : naming([pod], advice.clause), commands };
}

/** Helm's wait ended, and not a single request to the API server. */
export const waitFailed = (message: string): boolean =>
  /timed out waiting for the condition|context deadline exceeded|exceed context deadline|timeout waiting for|failed early due to stalled resources|resource \S{1,400} not ready|resource not ready/.test(
    message,
  ) && !/dial tcp|Could not determine release state|Client\.Timeout/.test(message);
