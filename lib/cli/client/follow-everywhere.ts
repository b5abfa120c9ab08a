import type { Me } from '../../api/access';
import { UserError } from '../../errors/user-error';
import { plainLine } from '../terminal';
import { type Arrival, followCommit, type Waiting } from './follow-commit';
import type { Server } from './server';

async function requireEveryCluster(server: Server): Promise<void> {
  const { notices } = await server.get<Me>('me', 'notices');
  const omission = notices.find(({ code }) => code !== 'rights-held');
  if (omission) throw new UserError(`${plainLine(omission.summary)} Name the clusters to wait for with --cluster.`);
}

/** For when no cluster is named. With one left out, success on the others would pass for success everywhere. */
export async function followEverywhere(server: Server, waiting: Waiting): Promise<Arrival> {
  const deadline = Date.now() + waiting.timeoutMs;
  const told = new Map<string, string>();
  const follow = async (isNews: (subject: string, state: string) => boolean): Promise<Arrival> => {
    const arrival = await followCommit(server, {
      ...waiting,
      timeoutMs: Math.max(0, deadline - Date.now()),
      report(subject, state) {
        if (isNews(subject, state)) waiting.report(subject, state);
        told.set(subject, state);
      },
    });
    if (arrival.result === 'applied') await requireEveryCluster(server);
    return arrival;
  };
  await requireEveryCluster(server);
  const first = await follow(() => true);
  // A cluster may have been out of that answer, and back in time for the check after it.
  return first.result === 'applied' ? follow((subject, state) => told.get(subject) !== state) : first;
}
