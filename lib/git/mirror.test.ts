import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, it, onTestFinished } from 'vitest';
import { GitRepo, overlay } from '../../e2e/support/git-repo';
import { type LagFleet, lagFleet, main, REPOSITORY_URL } from '../../e2e/support/lag-fleet';
import { lineOf, trackedRefsOf } from '../analysis/lag/revision-line';
import { filterForViewer } from '../analysis/permissions/filter-for-viewer';
import { HOUR } from '../formats/time';
import { parseLocation } from './parse-location';

let folder: string;
let repo: GitRepo;
let rig: LagFleet;
let first: string;

beforeEach(() => {
  folder = mkdtempSync(path.join(tmpdir(), 'headway-git-'));
  repo = new GitRepo(path.join(folder, 'infra'));
  const files = {
    'apps/kustomization.yaml': overlay('../base'),
    'base/kustomization.yaml': overlay('a.yaml'),
    'base/a.yaml': '',
    'edge/b.yaml': '',
  };
  first = repo.commit('Begin', files, Date.now() - 9 * HOUR);
});
afterEach(async () => {
  await rig?.stop();
  rmSync(folder, { recursive: true, force: true });
});

/** folly has fetched and applied `sha`, in `apps` and `edge`. */
async function start(sha = first, place = repo.dir) {
  await rig?.stop();
  rig = await lagFleet({ git: { place, folder: path.join(folder, 'mirrors') } });
  for (const name of ['apps', 'edge']) rig.applier('folly', name, main(sha));
  return rig.source('folly', main(sha), 8 * HOUR);
}
const eventually = (name?: string, cluster = 'folly') => expect.poll(() => rig.lag(cluster, name), { timeout: 20_000 });
const progress = (text: string) => rig.revisions.progress(rig.fleet.view, text);
const line = () => trackedRefsOf(rig.fleet.view).map((each) => lineOf(rig.fleet.view, each, rig.revisionOrder, 1))[0];

it('counts commits and relevant ones through a base, and raises no alarm for the others', async () => {
  const change = repo.commit(
    'Change the base at https://bot:hunter2@example.com <b>',
    { 'base/a.yaml': 'a' },
    Date.now() - 2 * HOUR,
  );
  repo.commit('Write docs', { 'apps.md': 'a', 'base-two/a.yaml': 'a' }, Date.now() - HOUR);
  await start();
  await eventually('apps').toMatchObject({ commits: 2, relevantCommits: 1, overdue: true, wanted: main(repo.head) });
  await eventually('edge').toMatchObject({ behind: true, commits: 2, relevantCommits: 0, overdue: false });
  await eventually().toMatchObject({ commits: 2, relevantCommits: 1, overdue: true });
  expect(await rig.revisions.missing(rig.fleet.view, rig.entry('folly', 'Kustomization', 'apps'))).toMatchObject([
    { subject: 'Write docs', author: 'Platform Team', relevant: false },
    { subject: expect.not.stringContaining('hunter2'), relevant: true, url: `${REPOSITORY_URL}/commit/${change}` },
  ]);
  expect(line()?.stops.map(({ commit, skipped }) => [commit?.subject, skipped])).toEqual([
    ['Write docs', 0],
    ['Begin', 1],
  ]);
  expect((await progress(change.slice(0, 8))).clusters).toMatchObject([
    { state: 'not-fetched', objects: [{ name: 'apps', affected: true }], unaffected: 1 },
  ]);
});

it('notices a commit by itself, and dates the lag from its arrival, not from its own date', async () => {
  await start();
  expect(rig.lag('folly')).toMatchObject({ behind: false, commits: 0 });
  repo.commit('Pushed long after it was made', { 'edge/b.yaml': 'b' }, Date.now() - 5 * HOUR);
  await eventually('edge').toMatchObject({ commits: 1, relevantCommits: 1, overdue: false, reason: 'next-poll' });
});

it('counts a merge as git does, and finds a commit inside it', async () => {
  repo.git(['switch', '--quiet', '--create', 'topic']);
  const inside = repo.commit('Move a file out of the base', { 'base/a.yaml': null, 'other/a.yaml': '' });
  repo.git(['switch', '--quiet', 'main']);
  const before = repo.commit('Change edge', { 'edge/b.yaml': 'b' });
  await start(before);
  expect((await progress(inside)).clusters[0]?.summary).toContain('follows main, which does not contain it');
  repo.git(['merge', '--quiet', '--no-edit', 'topic']);
  const commits = Number(repo.git(['rev-list', '--count', `${before}..main`]));
  await eventually('apps').toMatchObject({ commits, relevantCommits: 1 });
  await eventually('edge').toMatchObject({ commits, relevantCommits: 0 });
  rig.source('folly', main(repo.head));
  expect((await progress(inside)).state).toBe('fetched');
  rig.applier('folly', 'apps', main(repo.head));
  rig.fleet.flush();
  expect((await progress(`${REPOSITORY_URL}/commit/${inside}`)).state).toBe('applied');
});

it('raises an alarm after a force-push takes away what a cluster runs', async () => {
  const dropped = repo.commit('Change the base', { 'base/a.yaml': 'a' });
  repo.git(['reset', '--quiet', '--hard', first]);
  await start(dropped);
  await eventually('apps').toMatchObject({ behind: true, commits: null, wanted: main(first) });
  repo.commit('Write docs', { 'README.md': 'a' });
  await eventually('edge').toMatchObject({ commits: 1, relevantCommits: 0 });
  expect(rig.lag('folly', 'apps')).toMatchObject({ commits: 1, relevantCommits: null });
  expect(line()?.stops.at(-1)).toMatchObject({ placed: false, commit: { sha: dropped } });
});

it('invents neither count nor direction for a commit that git does not have', async () => {
  await start();
  rig.source('offsite', main('f'.repeat(40)));
  await eventually('infra', 'offsite').toMatchObject({ behind: false, commits: null, reason: 'unknown' });
  await eventually().toMatchObject({ behind: false, commits: 0 });
  expect(await progress('e'.repeat(40))).toMatchObject({ commit: null, state: 'unknown' });
  await expect(progress('--all')).rejects.toThrow('expected a commit SHA');
});

it('follows a range of tags, and keeps a pinned tag off main', async () => {
  repo.git(['tag', '--annotate', '--message=One', 'v1.0.0']);
  const second = repo.commit('Second', { 'edge/b.yaml': 'b' });
  repo.git(['tag', 'v1.1.0']);
  repo.commit('Third', {});
  await start();
  rig.source('range', `v1.0.0@sha1:${first}`, HOUR, { spec: { ref: { semver: '1.x' } } });
  rig.source('pin', `v1.0.0@sha1:${first}`, HOUR, { spec: { ref: { tag: 'v1.0.0' } } });
  await eventually('infra', 'range').toMatchObject({ commits: 1, wanted: `v1.1.0@sha1:${second}` });
  expect(rig.lag('pin')).toMatchObject({ behind: false, commits: 0 });
});

it('does not count what a clone has not pushed', async () => {
  repo.git(['remote', 'add', 'origin', 'git@git.example.com:platform/infra.git']);
  repo.git(['update-ref', 'refs/remotes/origin/main', first]);
  repo.commit('Not pushed', { 'edge/b.yaml': 'b' });
  expect(await start().then((source) => rig.revisions.newest(source))).toBe(main(first));
});

it('takes the highest prerelease where the range admits one', async () => {
  repo.git(['tag', 'v1.1.0']);
  const second = repo.commit('Second', {});
  repo.git(['tag', 'v1.2.0-rc.1']);
  await start();
  rig.source('folly', `v1.2.0-rc.1@sha1:${second}`, HOUR, { spec: { ref: { semver: '>=1.0.0-0' } } });
  expect(rig.lag('folly')).toMatchObject({ behind: false, commits: 0 });
});

it('does not call a cluster behind an outdated clone, whatever its remote is called', async () => {
  const second = repo.commit('Second', {}, Date.now() - 8.5 * HOUR);
  repo.git(['remote', 'add', 'origin', 'git@alias:platform/infra.git']);
  repo.git(['update-ref', 'refs/remotes/origin/main', second]);
  repo.git(['reset', '--quiet', '--hard', first]);
  const source = await start(second);
  await rig.sync();
  rig.fleet.refresh([source]);
  expect(rig.lag('folly')?.behind).toBe(false);
});

it('follows a chart in git, and a release that a commit changes', async () => {
  const manifest = (version: number) => `kind: HelmRelease\nmetadata: {name: db}\nspec: {v: ${version}}\n`;
  const before = repo.commit('Add a chart', { 'charts/web/Chart.yaml': 'name: web', 'edge/b.yaml': manifest(1) });
  const bump = repo.commit('Upgrade', { 'edge/b.yaml': manifest(2) });
  await start(before);
  const spec = { chart: './charts/web', sourceRef: { kind: 'GitRepository', name: 'infra' } };
  const status = { observedSourceArtifactRevision: main(before), artifact: { revision: '1.0.0' } };
  rig.put('folly', 'HelmChart', 'flux-system-web', { spec, status });
  rig.put('folly', 'HelmRelease', 'web', {
    spec: { chart: { spec } },
    status: { history: [{ status: 'deployed', chartVersion: '1.0.0' }] },
  });
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'edge', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' };
  rig.put('folly', 'HelmRelease', 'db', { labels, failing: 'UpgradeFailed' });
  await expect
    .poll(() => rig.lag('folly', 'web', 'HelmRelease'), { timeout: 20_000 })
    .toMatchObject({ commits: 1, relevantCommits: 0 });
  rig.applier('folly', 'edge', main(bump));
  rig.source('folly', main(bump));
  expect((await progress(bump)).clusters[0]?.objects).toMatchObject([
    { name: 'db', state: 'failed' },
    { name: 'edge', state: 'applied' },
  ]);
});

it('gives no time of arrival for a commit that came before the first artifact seen', async () => {
  const second = repo.commit('Second', { 'edge/b.yaml': 'b' });
  const { source } = await start(second);
  expect((await progress(first)).clusters[0]).toMatchObject({ state: 'applied', fetchedAt: null, appliedAt: null });
  expect((await progress(second)).clusters[0]?.fetchedAt).toBe(source?.storedAt);
});

it('tells of a commit only how far it has come to a viewer who sees no source of its repository', async () => {
  await start();
  const seeing = (seen: string) =>
    filterForViewer(rig.fleet.view, { canSeeCluster: () => true, canSee: ({ kind }) => kind === seen });
  const followed = await rig.revisions.progress(seeing('Kustomization'), first);
  expect(followed).toMatchObject({ commit: { subject: null, author: null, url: null }, state: 'applied' });
  expect(JSON.stringify(followed)).not.toContain('infra');
  expect(await rig.revisions.progress(seeing('Alert'), first)).toMatchObject({ commit: null, repositories: [] });
});

it('mirrors a server, marks its counts stale while it is down, and fetches nothing else', async () => {
  const server = await repo.serve();
  onTestFinished(server.stop);
  repo.commit('Change the base', { 'base/a.yaml': 'a' });
  const place = server.url.replace('//', '//bot:hunter2@');
  await start(first, place);
  const planted = path.join(folder, 'planted');
  rig.source('odd', `--output=${planted}`, 0, { spec: { ref: { branch: `--output=${planted}` } } });
  rig.applier('odd', 'apps', `--output=${planted}`, { spec: { path: `--output=${planted}` } });
  rig.source('other', main(first), 0, { spec: { url: server.url.replace('infra', 'other') } });
  await eventually('apps').toMatchObject({ commits: 1, relevantCommits: 1 });

  server.down = true;
  const source = await start(first, place);
  await eventually('apps').toMatchObject({ commits: 1, relevantCommits: 1, stale: true });
  expect(rig.lag('folly', 'edge')).toMatchObject({ relevantCommits: null, stale: true });
  expect(line()?.git?.problem).toMatch(/^(?!.*hunter2).*503/);
  const unseen = repo.commit('While it was down', {});
  rig.source('offsite', main(unseen));
  expect(rig.lag('folly')).toMatchObject({ behind: true, commits: null, wanted: main(unseen) });

  server.down = false;
  expect(await rig.revisions.head(source)).toBe(unseen);
  await eventually().toMatchObject({ commits: 2 });
  const [mirror = ''] = readdirSync(path.join(folder, 'mirrors'));
  expect(readFileSync(path.join(folder, 'mirrors', mirror, 'config'), 'utf8')).not.toContain('hunter2');
  expect(server.paths.filter((each) => !each.startsWith('/infra.git/'))).toEqual([]);
  expect(existsSync(planted)).toBe(false);
}, 60_000);

it('reads values of --git, and refuses what is no repository', () => {
  expect(parseLocation('git@example.com:a/b.git=/srv/a=b')).toMatchObject({
    repository: 'example.com/a/b',
    place: '/srv/a=b',
    local: true,
  });
  expect(parseLocation('https://u:p==@example.com/a')).toMatchObject({
    place: 'https://u:p==@example.com/a',
    local: false,
  });
  for (const value of ['', './infra', '--upload-pack=x', `${REPOSITORY_URL}=`, `${REPOSITORY_URL}=ext::x`]) {
    expect(parseLocation(value)).toMatch(/^expected/);
  }
});
