import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { promtool } from '../lab/debian';
import { until } from '../lab/until';
import { serveOnDemo } from '../support/on-demo';
import { BEHIND_PROXY, bearer, user } from '../support/signed-in';

const TOKEN = 'a-token-for-prometheus';
const RULES = 'deploy/chart/files/alerts.yaml';

type Served = Awaited<ReturnType<typeof serveOnDemo>>;
let headway: Served;
let text: string;

const read = async (api: Pick<Served, 'request'>) => (await api.request('/metrics')).text();
const series = (name: string, from = text) => from.split('\n').filter((line) => line.startsWith(`${name}{`));
const valueIn = (line: string) => Number(line.split(' ').at(-1));

/** Once both clusters have been swept. */
const settled = (api: Pick<Served, 'request'>) =>
  until(async () => {
    const scraped = await read(api);
    return (
      series('headway_stuck_objects', scraped).length === 2 &&
      series('headway_objects_behind', scraped).length === 2 &&
      scraped
    );
  }, 'the sweeps');

async function metricsOf(scenario: string) {
  const other = await serveOnDemo(scenario);
  onTestFinished(() => other.stop());
  await other.synced();
  await settled(other);
  return () => read(other);
}

beforeAll(async () => {
  headway = await serveOnDemo('missing-crd', { ...BEHIND_PROXY, viewer: ['*'], metricsToken: TOKEN });
  text = (await settled(headway.as(bearer(TOKEN)))) as string;
});
afterAll(() => headway?.stop());

test('a failure and all that it holds up are one series, with its age and its page', async () => {
  const { items } = await headway.as(user('oncall@example.com')).get('incidents');
  const [line, ...others] = series('headway_incident_age_seconds');
  expect(others).toEqual([]);
  expect(line).toContain(`cause="crd-missing"`);
  expect(line).toContain(`url="${headway.url}/incidents/${items[0].id}"`);
  expect(Math.round(valueIn(line) / 86_400)).toBe(4);
  expect(text).toContain('headway_objects{cluster="folly",kind="Kustomization",status="failed"} 1\n');
  expect(text).toContain(
    `headway_objects{cluster="folly",kind="Kustomization",status="blocked"} ${items[0].affectedCount}\n`,
  );
  expect([...series('headway_object_overdue_seconds'), ...series('headway_object_unsettled_seconds')]).toEqual([]);
});

test('a forgotten suspension has its age', async () => {
  const scraped = await (await metricsOf('forgotten-suspend'))();
  const [line] = series('headway_object_suspended_seconds', scraped);
  expect(line).toMatch(/cluster="offsite".*name="backups"/);
  expect(valueIn(line)).toBeGreaterThan(86_400);
});

test('lag is in seconds and relevant commits, on the cluster that is behind', async () => {
  const scrape = await metricsOf('not-fetched');
  await expect.poll(scrape, { timeout: 30_000 }).toMatch(/headway_lag_relevant_commits{cluster="folly"} [1-9]/);
  expect(await scrape()).toMatch(
    /headway_lag_seconds{cluster="folly"} [1-9]\d*\nheadway_lag_seconds{cluster="offsite"} 0\n/,
  );
});

test('with sign-in on, a scrape needs a token and shows only what that token may see', async () => {
  expect((await headway.request('/metrics')).status).toBe(401);
  const { body } = await headway.as(user('oncall@example.com')).post('tokens', { name: 'one', clusters: ['offsite'] });
  const narrow = await read(headway.as(bearer(body.token)));
  expect(narrow).toContain('cluster="offsite"');
  expect(narrow).not.toContain('folly');
});

test('the rules and the manual name only metrics that exist, and the manual names them all', () => {
  const named = (file: string) => new Set(readFileSync(file, 'utf8').match(/\bheadway_\w+/g));
  const served = Array.from(text.matchAll(/^# TYPE (headway_\w+)/gm), ([, name]) => name);
  expect(served).toEqual(expect.arrayContaining([...named(RULES)]));
  expect(named('docs/automate/metrics.md')).toEqual(new Set(served));
});

test('promtool accepts the metrics and the rules, and the rules fire when they should', async () => {
  const program = await promtool();
  const run = (args: string[], input = '') => execFileSync(program, args, { input, encoding: 'utf8', stdio: 'pipe' });
  expect(run(['check', 'metrics'], text)).toBe('');
  expect(run(['check', 'rules', RULES])).toContain('SUCCESS');
  expect(run(['test', 'rules', 'deploy/alerts.test.yaml'])).toContain('SUCCESS');
});
