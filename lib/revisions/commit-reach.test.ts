/** What the real controllers' cases do not cover: a start without memory, no git, no rights, and restricted viewers. */
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { GitRepo } from '../../e2e/support/git-repo';
import { scratchDir } from '../../e2e/support/headway';
import { ago, type LagFleet, lagFleet, main, REPOSITORY_URL } from '../../e2e/support/lag-fleet';
import { lineOf, trackedRefsOf } from '../analysis/lag/revision-line';
import { overviewOf } from '../analysis/overview/overview';
import { filterForViewer } from '../analysis/permissions/filter-for-viewer';
import { HOUR, MINUTE } from '../formats/time';

const OF_APPS = { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' };
const manifest = (kind: string, name: string, spec: object) => stringify({ kind, metadata: { name }, spec });
const web = (tag: number) => ({ 'apps/web.yaml': manifest('HelmRelease', 'web', { tag }) });

let repo: GitRepo;
let rig: LagFleet;
let first: string;

beforeEach(() => {
  repo = new GitRepo(path.join(scratchDir(), 'infra'));
  first = repo.commit('Begin', { ...web(1), 'apps/db.yaml': manifest('HelmRelease', 'db', {}) }, Date.now() - 9 * HOUR);
});
afterEach(() => rig.stop());

const start = async (git = true) => {
  rig = await lagFleet({ git: git ? { place: repo.dir, folder: scratchDir() } : undefined });
};
const lagOf = (name: string, kind = 'HelmRelease') =>
  expect.poll(() => rig.lag('folly', name, kind), { timeout: 20_000 });
const verdict = (view = rig.fleet.view) => {
  rig.fleet.flush();
  return overviewOf(view, Date.now()).verdict;
};
async function progress(sha: string, view = rig.fleet.view) {
  rig.fleet.flush();
  return (await rig.revisions.progress(view, sha)).clusters[0];
}

/** A release of `apps`, whose manifest was last applied, and last deployed, this long ago. */
function release(name: string, age: number, fields: Parameters<LagFleet['put']>[3] = {}) {
  const history = [{ version: 1, status: 'deployed', chartVersion: '1.0.0', lastDeployed: ago(age) }];
  const managedFields = [{ manager: 'kustomize-controller', operation: 'Apply', time: ago(age) }];
  const metadata = { managedFields, ...fields.metadata };
  return rig.put('folly', 'HelmRelease', name, { labels: OF_APPS, age, ...fields, metadata, status: { history } });
}

describe('a release whose owner is suspended', () => {
  let bump: string;
  beforeEach(async () => {
    repo.commit('Update web', web(2), Date.now() - 5 * HOUR);
    repo.commit('Write docs', { 'README.md': 'Docs' }, Date.now() - 4 * HOUR);
    bump = repo.commit('Update web again', web(3), Date.now() - 3 * HOUR);
    await start();
    rig.source('folly', main(bump), 2 * HOUR);
    rig.applier('folly', 'apps', main(first), { spec: { suspend: true } });
    for (const name of ['web', 'db']) release(name, 8 * HOUR);
    await lagOf('web').toMatchObject({ commits: 3, relevantCommits: 2, overdue: true, heldBy: { name: 'apps' } });
  });

  it('is behind by the changes to its own manifest, and its neighbour is not', async () => {
    expect(rig.lag('folly', 'db', 'HelmRelease')).toBeNull();
    const missing = await rig.revisions.missing(rig.fleet.view, rig.entry('folly', 'HelmRelease', 'web'));
    expect(missing.map(({ relevant }) => relevant)).toEqual([true, false, true]);
    expect(verdict()).toEqual({
      level: 'attention',
      sentence: 'apps is suspended on folly, and a change waits for it.',
    });
    expect(overviewOf(rig.fleet.view, Date.now()).lagging.items).toMatchObject([{ name: 'apps', followers: 1 }]);
  });

  it('tells a viewer of the release alone that its delivery is held up, and names nothing else', async () => {
    const view = filterForViewer(rig.fleet.view, { canSeeCluster: () => true, canSee: ({ name }) => name === 'web' });
    const cluster = await progress(bump, view);
    expect(cluster).toMatchObject({ state: 'blocked', sources: [], objects: [{ name: 'web', blockedBy: [] }] });
    const [{ resource }] = view.entries();
    expect(resource.warnings).toEqual([{ code: 'delivery-hidden', summary: expect.stringContaining('is behind') }]);
    expect(verdict(view).level).toBe('attention');
    expect(JSON.stringify([cluster, resource, overviewOf(view, Date.now())])).not.toMatch(/apps|infra|\bdb\b/);
  });
});

it('finds, at a first start, a change that a suspended release never acted on', async () => {
  const bump = repo.commit('Update web', web(2), Date.now() - 5 * HOUR);
  const head = repo.commit('Write docs', { 'README.md': 'Docs' }, Date.now() - HOUR);
  await start();
  rig.source('folly', main(head), HOUR);
  rig.applier('folly', 'apps', main(head));
  const managedFields = [
    { manager: 'kustomize-controller', operation: 'Apply', time: ago(5 * HOUR - MINUTE) },
    { manager: 'flux', operation: 'Update', time: ago(6 * HOUR), fieldsV1: { 'f:spec': { 'f:suspend': {} } } },
  ];
  release('web', 8 * HOUR, { spec: { suspend: true }, metadata: { generation: 3, managedFields } });
  await lagOf('web').toMatchObject({ reason: 'suspended', relevantCommits: 1, overdue: true });
  expect([(await progress(bump)).state, (await progress(first)).state]).toEqual(['blocked', 'applied']);
  const [followed] = trackedRefsOf(rig.fleet.view);
  expect(lineOf(rig.fleet.view, followed, rig.revisionOrder, 1).stops[0]?.positions).toMatchObject([
    { subject: { name: 'web' }, lag: { behind: true } },
  ]);
});

describe('a reader of a Secret', () => {
  const inventory = { entries: [{ id: 'flux-system_values__Secret' }] };
  const valuesFrom = [{ kind: 'Secret', name: 'values' }];

  /** `apps` applies a commit a minute after the release last ran. */
  async function deliver(git: boolean, files: Record<string, string>) {
    const sha = repo.commit('Change something', files, Date.now() - HOUR);
    await start(git);
    rig.source('folly', main(first), 8 * HOUR);
    rig.applier('folly', 'apps', main(first), { status: { inventory }, age: 8 * HOUR });
    release('web', 5 * MINUTE, { spec: { valuesFrom, interval: '1h' } });
    rig.fleet.flush();
    return {
      sha,
      apply() {
        rig.source('folly', main(sha), MINUTE);
        rig.applier('folly', 'apps', main(sha), { status: { inventory }, age: MINUTE });
      },
    };
  }
  const written = (age: number, labels = {}) => ({
    labels,
    managedFields: [{ manager: 'kustomize-controller', time: ago(age) }],
  });

  it('may lack any commit until its next run, where neither git nor the Secret can be read', async () => {
    const { sha, apply } = await deliver(false, { 'apps/other.yaml': '' });
    apply();
    await lagOf('web').toMatchObject({ reason: 'next-run', summary: expect.stringContaining('may have changed') });
    expect((await progress(sha)).objects[0]).toMatchObject({ name: 'web', affected: null, waitsFor: 'next-run' });
    release('web', 0, { spec: { valuesFrom } });
    expect([(await progress(sha)).state, verdict().level]).toEqual(['applied', 'ok']);
  });

  it.each([
    ['has not changed', 8 * HOUR, 'applied'],
    ['has changed', MINUTE, 'fetched'],
  ])("goes without git by the Secret's metadata, when that says that it %s", async (_, age, state) => {
    const { sha, apply } = await deliver(false, { 'apps/other.yaml': '' });
    rig.configs.set('values', written(age));
    apply();
    await expect
      .poll(async () => (await progress(sha)).objects.map(({ affected }) => affected))
      .toEqual(state === 'applied' ? [null] : [true, null]);
    expect((await progress(sha)).state).toBe(state);
  });

  it.each([
    ['another file', { 'apps/db.yaml': manifest('HelmRelease', 'db', { tag: 2 }) }, 'applied'],
    ['the Secret', { 'apps/values.yaml': manifest('Secret', 'values', {}) }, 'fetched'],
  ])('goes by git where it may not read the Secret, for a commit to %s', async (_, files, state) => {
    const { sha, apply } = await deliver(true, files);
    apply();
    expect((await progress(sha)).state).toBe(state);
    await expect.poll(() => verdict().level).toBe(state === 'applied' ? 'ok' : 'progressing');
  });
});

it('waits for a commit to a folder that an earlier, unfetched commit begins to build', async () => {
  repo.commit('Add jobs', { 'apps/jobs.yaml': manifest('Kustomization', 'jobs', { path: './jobs' }) });
  const [jobs, docs] = [
    repo.commit('Fill jobs', { 'jobs/a.yaml': 'a' }),
    repo.commit('Write docs', { 'README.md': '' }),
  ];
  await start();
  rig.source('folly', main(first), HOUR);
  rig.applier('folly', 'apps', main(first));
  expect(await progress(jobs)).toMatchObject({ state: 'not-fetched', untouched: false });
  expect(await progress(docs)).toMatchObject({ state: 'applied', untouched: true, appliedAt: null });
});

it('never calls a commit applied that is not on the branch, even if it touches nothing', async () => {
  repo.git(['switch', '--quiet', '--create', 'topic']);
  const sha = repo.commit('Write docs', { 'README.md': '' });
  await start();
  rig.source('folly', main(first), HOUR);
  rig.applier('folly', 'apps', main(first));
  expect(await progress(sha)).toMatchObject({ state: 'not-fetched', offBranch: true, untouched: false });
});

it('does not fail an old commit for a Kustomization that was created later, without a record of it', async () => {
  const head = repo.commit('Write docs', { 'README.md': '' }, Date.now() - 5 * HOUR);
  await start();
  rig.source('folly', main(head), 5 * HOUR);
  rig.applier('folly', 'apps', main(head));
  rig.applier('folly', 'new', null, { failing: 'ArtifactFailed', metadata: { creationTimestamp: ago(MINUTE) } });
  expect(await progress(first)).toMatchObject({ state: 'applied', appliedAt: null, objects: [{ name: 'apps' }] });
});

it('does not call a commit applied that touches only what reads a pinned source', async () => {
  repo.git(['tag', 'v1']);
  const sha = repo.commit('Update the library', { 'lib/a.yaml': 'a' });
  await start();
  rig.source('folly', main(sha));
  rig.applier('folly', 'apps', main(sha));
  const artifact = { revision: `v1@sha1:${first}` };
  rig.put('folly', 'GitRepository', 'pinned', {
    spec: { url: REPOSITORY_URL, ref: { tag: 'v1' } },
    status: { artifact },
  });
  rig.applier('folly', 'lib', artifact.revision, { spec: { sourceRef: { kind: 'GitRepository', name: 'pinned' } } });
  expect(await progress(sha)).toMatchObject({ state: 'not-fetched', offBranch: true, objects: [{ name: 'lib' }] });
});

it('before Flux 2.7, goes by when a reader began its run, and not by when that ended', async () => {
  const inventory = { entries: [{ id: 'flux-system_settings__ConfigMap' }] };
  const spec = { interval: '1h', postBuild: { substituteFrom: [{ kind: 'ConfigMap', name: 'settings' }] } };
  const running = (age: number) => ({
    conditions: [
      { type: 'Ready', status: 'Unknown', reason: 'Progressing', observedGeneration: 1, lastTransitionTime: ago(age) },
    ],
  });
  const sha = repo.commit(
    'Change a variable',
    { 'config/settings.yaml': manifest('ConfigMap', 'settings', {}) },
    Date.now() - HOUR,
  );
  const run = async (began: number, ended: number) => {
    rig.applier('folly', 'apps', main(sha), { spec, status: running(began) });
    rig.fleet.flush();
    rig.applier('folly', 'apps', main(sha), { spec, age: ended });
    return (await progress(sha)).state;
  };
  await start();
  rig.source('folly', main(first), 8 * HOUR);
  rig.applier('folly', 'config', main(first), { status: { inventory }, age: HOUR });
  rig.applier('folly', 'apps', main(first), { spec, age: HOUR });
  rig.source('folly', main(sha), MINUTE);
  rig.applier('folly', 'config', main(sha), { status: { inventory }, age: 50_000 });
  expect([await run(MINUTE, 40_000), await run(30_000, 20_000)]).toEqual(['fetched', 'applied']);

  rig.applier('folly', 'apps', main(sha), { spec, status: running(0) });
  expect(rig.lag('folly', 'apps')?.behind).toBe(false);
});

it('is not behind by an edit of its chart that was undone', async () => {
  const chart = (text: string) => ({ 'charts/web/Chart.yaml': 'name: web', 'charts/web/values.yaml': text });
  repo.commit('Add a chart', chart('a'), Date.now() - 8 * HOUR);
  const edit = repo.commit('Edit it', chart('b'), Date.now() - 2 * HOUR);
  await start();
  const spec = { chart: './charts/web', sourceRef: { kind: 'GitRepository', name: 'infra' } };
  const hold = (sha: string) => {
    rig.source('folly', main(sha));
    const artifact = { revision: '1.0.0', lastUpdateTime: ago(7 * HOUR) };
    rig.put('folly', 'HelmChart', 'flux-system-web', {
      spec,
      status: { observedSourceArtifactRevision: main(sha), artifact },
    });
  };
  hold(edit);
  release('web', 7 * HOUR, { spec: { chart: { spec } }, labels: {} });
  await lagOf('web').toMatchObject({ reason: 'same-chart-version', relevantCommits: 1 });
  const undone = repo.commit('Undo that', chart('a'));
  await rig.sync();
  hold(undone);
  await lagOf('web').toMatchObject({ behind: false });
  expect((await progress(undone)).state).toBe('applied');
});

it("tells a commit's subject and author only through a source that has fetched from its repository", async () => {
  await start();
  const told = async () => {
    rig.fleet.flush();
    const { view } = rig.fleet;
    const lines = trackedRefsOf(view).map((each) => lineOf(view, each, rig.revisionOrder, 10));
    return [lines, await rig.revisions.progress(view, first)].map((each) => JSON.stringify(each).includes('Begin'));
  };
  const spec = { url: REPOSITORY_URL, ref: { branch: 'main' } };
  rig.put('folly', 'GitRepository', 'infra', { spec, failing: 'AuthenticationFailed' });
  expect(await told()).toEqual([false, false]);
  // Its artifact is left from a public repository that shares a commit with this one.
  rig.source('folly', main(first), 0, { spec: { url: 'https://git.example.com/public/template' } });
  const moved = (suspend: boolean, generation: number) =>
    rig.put('folly', 'GitRepository', 'infra', {
      spec: { ...spec, suspend },
      metadata: { generation },
      status: {
        observedGeneration: generation,
        conditions: [{ type: 'Ready', status: 'True', reason: 'Succeeded', observedGeneration: generation }],
        artifact: { revision: main(first) },
      },
    });
  moved(true, 2);
  expect(await told()).toEqual([false, false]);
  moved(false, 3);
  expect(await told()).toEqual([true, true]);
  moved(true, 4);
  expect(await told()).toEqual([true, true]);
});
