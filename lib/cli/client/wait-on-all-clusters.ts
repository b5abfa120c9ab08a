import type { Me } from '../../api/access';
import { UserError } from '../../errors/user-error';
import { plainLine } from '../terminal-output';
import type { ApiClient } from './api-client';
import { type WaitOptions, type WaitResult, waitForCommit } from './wait-for-commit';

async function requireEveryCluster(server: ApiClient): Promise<void> {
  const { notices } = await server.get<Me>('me', 'notices');
  const omission = notices.find(({ code }) => code !== 'rights-held');
  if (omission) throw new UserError(`${plainLine(omission.summary)} Name the clusters to wait for with --cluster.`);
}

/** For when no cluster is named. With one left out, success on the others would pass for success everywhere. */
export async function waitOnAllClusters(server: ApiClient, options: WaitOptions): Promise<WaitResult> {
  const deadline = Date.now() + options.timeoutMs;
  const reported = new Map<string, string>();
  const follow = async (isChange: (name: string, state: string) => boolean): Promise<WaitResult> => {
    const outcome = await waitForCommit(server, {
      ...options,
      timeoutMs: Math.max(0, deadline - Date.now()),
      report(name, state) {
        if (isChange(name, state)) options.report(name, state);
        reported.set(name, state);
      },
    });
    if (outcome.result === 'applied') await requireEveryCluster(server);
    return outcome;
  };
  await requireEveryCluster(server);
  const first = await follow(() => true);
  // A cluster may have been out of that answer, and back in time for the check after it.
  return first.result === 'applied' ? follow((name, state) => reported.get(name) !== state) : first;
}
