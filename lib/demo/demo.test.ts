import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import http from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { json, text } from 'node:stream/consumers';
import { afterAll, afterEach, expect, it } from 'vitest';
import { parse } from 'yaml';
import { FLUX_KINDS } from './controllers/flux-api';
import { type Demo, type DemoOptions, startDemo } from './demo';

const dir = mkdtempSync(path.join(tmpdir(), 'headway-demo-'));
let demo: Demo | undefined;

afterEach(async () => {
  await demo?.stop();
  demo = undefined;
  expect(readdirSync(dir)).toEqual([]);
});
afterAll(() => rmSync(dir, { recursive: true }));

/** Starts the demo, and returns a GET for each of its clusters. */
async function start(options: Omit<DemoOptions, 'dir'>): Promise<((url: string) => Promise<http.IncomingMessage>)[]> {
  const started = await startDemo({ dir, ...options });
  demo = started;
  const { clusters }: { clusters: { cluster: { server: string } }[] } = parse(readFileSync(started.kubeconfig, 'utf8'));
  return clusters.map(
    ({ cluster }) =>
      (url) =>
        new Promise((resolve, reject) =>
          http.get(`${cluster.server}${url}`, { lookup: started.lookup, agent: false }, resolve).on('error', reject),
        ),
  );
}

it('keeps a repository that git finds sound, whose head the clusters run', async () => {
  const [folly] = await start({ scenario: 'calm' });
  const git = (...args: string[]): string =>
    execFileSync('git', ['-C', demo?.git[0]?.split('=')[1] ?? '', ...args], { encoding: 'utf8' });
  expect(git('fsck', '--strict')).toBe('');
  expect(git('show', 'main:clusters/folly/apps/kustomization.yaml')).toContain('../../base/apps');
  const source = await folly?.('/apis/source.toolkit.fluxcd.io/v1/namespaces/flux-system/gitrepositories/infra');
  expect(source && (await json(source))).toMatchObject({
    status: { artifact: { revision: `refs/heads/main@sha1:${git('rev-parse', 'main').trim()}` } },
  });

  const pods = await folly?.('/api/v1/pods?labelSelector=app%3Dkustomize-controller');
  const { items } = (pods && (await json(pods))) as { items: { metadata: { name: string } }[] };
  const log = await folly?.(`/api/v1/namespaces/flux-system/pods/${items[0]?.metadata.name}/log?tailLines=1`);
  expect(log && (await json(log))).toMatchObject({
    level: 'info',
    controllerKind: 'Kustomization',
    namespace: 'flux-system',
  });
});

it('makes a sized fleet of exactly that size, of distinct clusters, that keeps changing', async () => {
  const clusters = await start({ clusters: 3, objects: 75, changesPerSecond: 200 });
  expect(demo?.simulation.standIns.map((standIn) => standIn.all().length)).toEqual([25, 25, 25]);
  const identities = await Promise.all(
    clusters.map(async (get) => /"uid":"(.*?)"/.exec(await text(await get('/api/v1/namespaces/kube-system')))?.[1]),
  );
  expect(new Set(identities).size).toBe(3);
  const watch =
    '/apis/kustomize.toolkit.fluxcd.io/v1/kustomizations?watch=true&timeoutSeconds=1&allowWatchBookmarks=true';
  const lastTypes = async (): Promise<unknown[]> => {
    const response = await clusters[2]?.(watch);
    return (response ? await text(response) : '')
      .trim()
      .split('\n')
      .slice(-2)
      .map((line) => JSON.parse(line).type);
  };
  await expect.poll(lastTypes, { timeout: 20_000 }).toEqual(['MODIFIED', 'BOOKMARK']);
});

it("loses offsite's name, and its connections, only after a client has synced", async () => {
  const [folly, offsite] = await start({ scenario: 'dns-gone' });
  if (!folly || !offsite) throw new Error('The demo has two clusters.');
  const watches = Object.entries(FLUX_KINDS).map(([kind, { apiVersion }]) =>
    offsite(`/apis/${apiVersion}/${kind.toLowerCase().replace(/y$/, 'ie')}s?watch=true`).then(text),
  );
  for (const ending of await Promise.allSettled(watches))
    expect(ending).toMatchObject({ reason: { code: 'ECONNRESET' } });
  await expect(offsite('/version')).rejects.toMatchObject({
    code: 'ENOTFOUND',
    hostname: 'offsite.k8s.example.invalid',
  });
  expect((await folly('/version')).statusCode).toBe(200);
});

it.each([
  [{ scenario: 'storm' }, 'There is no scenario "storm". Choose one of: live, calm,'],
  [{ clusters: 0 }, 'clusters must be a whole number from 1 to 1000, not 0'],
  [{ objects: Number.NaN }, 'objects must be a whole number'],
  [{ clusters: 10, objects: 20 }, '20 objects on 10 clusters is 2 each'],
  [{ clusters: 3, scenario: 'image-pull' }, 'plays on folly and offsite'],
])('refuses %j', async (options, message) => {
  await expect(start(options)).rejects.toThrow(message);
});
