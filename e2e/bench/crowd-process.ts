/** `crowd-process.ts URL COUNT`: browsers without a screen. Each holds a stream and refetches by the pages' own rules. */
import { QueryClient, QueryObserver } from '@tanstack/react-query';
import { createRefresher } from '../../app/_live/query-refresher';
import type { StreamChange, Topic } from '../../lib/api/stream';
import { follow, readText } from './client';

const LIFETIME_MS = 600_000;

type Page = Record<string, { topics: Topic[]; lowPriority?: true }>;

const SHELL: Page = { verdict: { topics: ['fleet'], lowPriority: true } };
const OVERVIEW: Page = {
  ...SHELL,
  overview: { topics: ['fleet'] },
  'history/feed?limit=6': { topics: ['history'], lowPriority: true },
};
const LIST: Page = {
  ...SHELL,
  'resources/facets': { topics: ['fleet'], lowPriority: true },
  'resources?sort=status&offset=0&limit=150': { topics: ['fleet'] },
};

const [url = '', count] = process.argv.slice(2);

function fail(error: unknown): never {
  console.error(error);
  process.exit(1);
}

async function open(page: Page): Promise<void> {
  const client = new QueryClient();
  for (const [path, meta] of Object.entries(page)) {
    const queryFn = (): Promise<number> => readText(`${url}/api/v1/${path}`).then(({ length }) => length, fail);
    new QueryObserver(client, { queryKey: [path], queryFn, meta }).subscribe(() => {});
  }
  const outdate = createRefresher(client, () => false);
  await follow(url, (data) => outdate((JSON.parse(data) as StreamChange).topics));
}

process.once('disconnect', () => process.exit());
setTimeout(() => fail('The crowd was never dismissed.'), LIFETIME_MS);
for (let n = 0; n < Number(count); n++) await open(n % 2 ? LIST : OVERVIEW);
process.send?.('open');
