import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { utimesSync } from 'node:fs';
import { createServer } from 'node:net';
import path from 'node:path';
import { afterEach, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { GitRepo } from '../../e2e/support/git-repo';
import { scratchDir } from '../../e2e/support/headway';
import { type LagFleet, lagFleet, main } from '../../e2e/support/lag-fleet';
import { overviewOf } from '../analysis/overview/overview';
import { commitOf } from '../flux/revision';
import { HOUR } from '../formats/time';
import { gitNotices } from './git-option';
import { Mirror } from './mirror';

let folder: string;
let origin: GitRepo;
let rig: LagFleet | undefined;
let first: string;

beforeEach(() => {
  folder = scratchDir();
  origin = new GitRepo(path.join(folder, 'origin'));
  first = origin.commit('Begin', { 'apps/a.yaml': '' }, Date.now() - 9 * HOUR);
});
afterEach(() => rig?.stop());

/** Its remote has another URL than the source, as with an ssh alias. */
function clone(...flags: string[]) {
  const place = path.join(folder, 'clone');
  execFileSync('git', ['clone', '--quiet', ...flags, `file://${origin.dir}`, place]);
  return place;
}

async function start(place: string, held: string, age = 0) {
  rig = await lagFleet({ git: { place, folder } });
  rig.applier('folly', 'apps', main(held));
  return rig.source('folly', main(held), age);
}

const headOf = (source) => commitOf(rig.revisions.newest(source));
const verdict = () => overviewOf(rig.fleet.view, Date.now()).verdict;

it("takes what a cluster has fetched as the head, and not a stale clone's, and says how old the clone is", async () => {
  const place = clone();
  const fetchedAt = new Date(Date.now() - 3 * HOUR);
  utimesSync(path.join(place, '.git/refs/remotes/origin/HEAD'), fetchedAt, fetchedAt);
  const newer = origin.commit('Pushed since', { 'apps/a.yaml': 'a' });
  expect(headOf(await start(place, newer))).toBe(newer);
  expect(verdict().sentence).toContain(newer.slice(0, 7));
  expect(gitNotices(rig.mirrors, () => true)).toEqual([
    { code: 'git-outdated', summary: expect.stringContaining('last fetched 3h ago') },
  ]);

  // Only a fetch of the branch itself says anything of it, and no fetch says what was pushed since.
  origin.git(['branch', 'topic']);
  execFileSync('git', ['-C', place, 'fetch', '--quiet', 'origin', 'topic']);
  expect(await rig.revisions.head(rig.entry('folly', 'GitRepository', 'infra').object)).toBeNull();
  expect([gitNotices(rig.mirrors, () => true).length, rig.lag('folly')?.behind]).toEqual([1, false]);
  execFileSync('git', ['-C', place, 'fetch', '--quiet']);
  await rig.sync();
  expect(gitNotices(rig.mirrors, () => true)).toEqual([]);
});

it('never takes a commit or a tag that was not pushed as the head', async () => {
  origin.git(['tag', 'v1.0.0']);
  const working = new GitRepo(clone());
  working.commit('Not pushed', { 'apps/a.yaml': 'a' });
  working.git(['tag', 'v1.1.0']);
  expect(headOf(await start(working.dir, first))).toBe(first);
  rig.source('offsite', `v1.0.0@sha1:${first}`, 0, { spec: { ref: { semver: '1.x' } } });
  expect([rig.lag('folly')?.behind, rig.lag('offsite')?.behind]).toEqual([false, false]);
});

it.each([
  ['long ago', 8 * HOUR, 'attention'],
  ['at about the same time', 0, 'unknown'],
])('does not say that main runs where a shallow clone is ahead of what was fetched %s', async (_, age, level) => {
  for (const n of [1, 2, 3, 4]) origin.commit(`Change ${n}`, { 'apps/a.yaml': `${n}` }, Date.now() - 8.5 * HOUR);
  await start(clone('--depth=1'), first, age);
  await rig.sync();
  rig.fleet.flush();
  expect(verdict().level).toBe(level);
});

it('takes the newest commit among tags that differ only in build metadata', async () => {
  origin.git(['tag', 'v1.0.0+b']);
  const newest = origin.commit('Build again', {}, Date.now() - HOUR);
  origin.git(['tag', 'v1.0.0+c']);
  origin.git(['tag', 'v1.0.0+a', first]);
  origin.git(['tag', 'v1.0.0+d', first]);
  await start(origin.dir, first);
  const source = rig.source('offsite', `v1.0.0+c@sha1:${newest}`, 0, { spec: { ref: { semver: '1.x' } } });
  expect(headOf(source)).toBe(newest);
});

it('says that git cannot be read while a server hangs', async () => {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const place = `http://127.0.0.1:${server.address().port}/infra.git`;
  const location = { repository: 'infra', sourceUrl: place, place, local: false };
  const mirror = new Mirror({ location, folder, intervalMs: HOUR, changed() {}, warn() {} });
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  mirror.start();
  const [socket] = await once(server, 'connection');
  expect(mirror.problem).toBeNull();
  vi.advanceTimersByTime(10_000);
  expect(mirror.problem).toBe('git has been fetching for more than 10s');
  vi.useRealTimers();
  socket.destroy();
  server.close();
  await mirror.stop();
});
