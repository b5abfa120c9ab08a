import { fork } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';

/** Does the work while so many simulated browsers, half on the overview and half on the list, follow the server. */
export async function amidCrowd<T>(url: string, browsers: number, work: () => Promise<T>): Promise<T> {
  const program = path.join(import.meta.dirname, 'crowd-process.ts');
  const child = fork(program, [url, String(browsers)], { execArgv: ['--import', 'tsx'] });
  const exited = once(child, 'exit');
  const failed = exited.then((): never => {
    throw new Error('A browser of the crowd got an error.');
  });
  try {
    await Promise.race([once(child, 'message'), failed]);
    return await Promise.race([work(), failed]);
  } finally {
    child.kill();
    await exited;
  }
}
