import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { tool } from '../lab/binaries';
import type { Lab } from '../lab/lab';
import type { Server } from './server';
import { median, sample, timed } from './timing';

const team = (run: number): string => `team-${String(1 + ((run * 7) % 9)).padStart(4, '0')}`;

/** What the list page and the palette ask. */
const FILTERS: ((run: number) => string)[] = [
  () => 'kind=Kustomization',
  () => 'kind=HelmRelease&cluster=offsite',
  () => 'status=failed,blocked',
  () => 'only=attention',
  (run) => `namespace=${team(run)}`,
  (run) => `q=${team(run)}`,
  (run) => `q=worker+${run % 10}&sort=name`,
  () => 'kind=HelmRelease&sort=since',
];

let asked = 0;

/** The 95th percentile. Answers are shared by URL, so empty parameters make each of 1,000 requests its own. */
export const timeRoute = (server: Server, runs: number, path: (run: number) => string): Promise<number> =>
  sample(runs, (run) => server.read(`${path(run)}${path(run).includes('?') ? '&' : '?'}${'&'.repeat(asked++ % 1000)}`));

export const timeQueries = (server: Server, runs: number): Promise<number> =>
  timeRoute(server, runs, (run) => `resources?${FILTERS[run % FILTERS.length]?.(run)}`);

/** `flux get kustomizations -A` and `flux get helmreleases -A` on each cluster in turn; the median of three. */
export async function timeFluxGet({ kubeconfig, clusters }: Lab): Promise<number> {
  const flux = await tool('flux');
  const getAll = async (): Promise<void> => {
    for (const { name } of clusters) {
      for (const kind of ['kustomizations', 'helmreleases']) {
        const args = ['--kubeconfig', kubeconfig, '--context', name, 'get', kind, '-A'];
        await promisify(execFile)(flux, args, { maxBuffer: 2 ** 26 });
      }
    }
  };
  return median([await timed(getAll), await timed(getAll), await timed(getAll)]);
}
