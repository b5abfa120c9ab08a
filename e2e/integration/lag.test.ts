/** Lag and "where is my commit?" through the whole server, on real API servers and a real repository. */
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { CommitProgress } from '../../lib/api/commit';
import { LagTimeline, Matrix, RevisionLine } from '../../lib/api/revisions';
import { type Lab, startLab } from '../lab/lab';
import { GitRepo, overlay } from '../support/git-repo';
import { scratchDir, serveInProcess } from '../support/headway';

type Served = Awaited<ReturnType<typeof serveInProcess>>;

const repo = new GitRepo(scratchDir());
let lab: Lab;
let withGit: Served;
let withoutGit: Served;

const appsOn = (cluster: string): string => `resources/${cluster}/Kustomization/flux-system/apps`;
const poll = (cluster: string) => lab.cluster(cluster).reconcile('GitRepository/infra');
const reaches = async (served: Served, sha: string, ...states: string[]) =>
  CommitProgress.parse(
    await served.waitFor(`commits/${sha}`, ({ clusters }: CommitProgress) =>
      clusters.every(({ state }, at) => state === states[at]),
    ),
  );

beforeAll(async () => {
  const folders = ['folly', 'offsite'].flatMap((cluster) =>
    ['config', 'monitoring', 'apps'].map((name) => [cluster, name]),
  );
  const files = folders.map(([cluster, name]) => [
    `clusters/${cluster}/${name}/kustomization.yaml`,
    overlay(`../../../base/${name}`),
  ]);
  repo.commit('Begin', Object.fromEntries(files));
  lab = await startLab({ git: repo.dir });
  withGit = await serveInProcess({ kubeconfig: [lab.kubeconfig], git: lab.git });
  withoutGit = await serveInProcess({ kubeconfig: [lab.kubeconfig] });
  await Promise.all([withGit.synced(), withoutGit.synced()]);
}, 180_000);

afterAll(async () => {
  await Promise.all([withGit?.stop(), withoutGit?.stop()]);
  await lab?.stop();
});

it('follows a commit from git to both clusters, and remembers the order across a restart', async () => {
  const before = repo.head;
  const moment = new Date().toISOString();
  const sha = repo.commit('Scale the apps', { 'base/apps/replicas.yaml': 'replicas: 3' });
  const waiting = await withGit.waitFor(appsOn('folly'), ({ lag }) => lag?.relevantCommits === 1);
  expect(waiting).toMatchObject({
    status: 'ready',
    lag: { behind: true, overdue: false, commits: 1, reason: 'next-poll' },
  });
  await reaches(withGit, sha.slice(0, 7), 'not-fetched', 'not-fetched');
  expect((await withoutGit.get(appsOn('folly'))).lag).toMatchObject({ behind: false, commits: null });
  await reaches(withoutGit, sha, 'unknown', 'unknown');

  // The trap: a reconcile without its source succeeds, with the old commit.
  await lab.cluster('folly').reconcile('Kustomization/apps');
  await poll('offsite');
  const progress = await reaches(withGit, sha, 'not-fetched', 'applied');
  expect(progress.clusters[1]).toMatchObject({
    objects: [{ name: 'apps' }],
    unaffected: 2,
    appliedAt: expect.any(String),
  });
  await reaches(withoutGit, sha, 'not-fetched', 'applied');

  const stops = async (query: string) =>
    RevisionLine.parse((await withGit.get(`revisions?${query}`)).items[0]).stops.map(({ commit, positions }) => [
      commit?.sha,
      ...positions.map(({ source }) => source.cluster),
    ]);
  await expect
    .poll(() => stops(''), { timeout: 30_000 })
    .toEqual([
      [sha, 'offsite'],
      [before, 'folly'],
    ]);
  expect((await stops(`at=${moment}`)).at(-1)).toEqual([before, 'folly', 'offsite']);
  const matrix = Matrix.parse(await withGit.get('revisions/matrix?differences=true'));
  expect(matrix.items.map(({ name }) => name)).toEqual(['infra', 'apps', 'config', 'monitoring']);
  expect(LagTimeline.parse(await withGit.get('revisions/lag?window=1h')).clusters[0]?.worstSeconds).toBeGreaterThan(0);

  await withoutGit.stop();
  withoutGit = await serveInProcess({ kubeconfig: [lab.kubeconfig], dataDir: withoutGit.dataDir });
  await withoutGit.synced();
  const remembered = await withoutGit.waitFor(appsOn('folly'), ({ stale }) => !stale);
  expect(remembered.lag).toMatchObject({ behind: true, commits: null, wanted: expect.stringContaining(sha) });

  repo.commit('Write docs', { 'README.md': 'Docs' });
  await poll('folly');
  await reaches(withGit, sha, 'applied', 'applied');
  await reaches(withoutGit, sha, 'applied', 'applied');
}, 180_000);

it('says what fails and what it blocks, until a later commit gets through', async () => {
  const sha = repo.commit('Break monitoring', { 'base/monitoring/a.yaml': 'a', 'base/apps/a.yaml': 'a' });
  const target = { cluster: 'offsite', kind: 'Kustomization', name: 'monitoring' };
  lab.world.fail(target, { reason: 'BuildFailed', message: 'kustomize build failed: a.yaml' }, { from: sha });
  await Promise.all([poll('folly'), poll('offsite')]);
  await withGit.waitFor(appsOn('offsite'), ({ lag }) => lag?.reason === 'blocked' && lag.stage === 'apply');
  expect((await reaches(withGit, sha, 'applied', 'failed')).clusters[1]?.objects).toMatchObject([
    { name: 'monitoring', state: 'failed' },
    { name: 'apps', state: 'blocked', blockedBy: [{ name: 'monitoring' }] },
  ]);
  lab.world.fix(target, { from: repo.commit('Mend monitoring', { 'base/monitoring/a.yaml': null }) });
  await poll('offsite');
  await reaches(withGit, sha, 'applied', 'applied');
}, 120_000);

it('refuses what is no commit, and keeps serving when --git names no repository', async () => {
  const refused = await withGit.request('commits/--all');
  expect([refused.status, (await refused.json()).detail]).toEqual([400, expect.stringContaining('"sha"')]);
  const served = await serveInProcess({ kubeconfig: [lab.kubeconfig], git: [`${lab.git[0]}-gone`] });
  onTestFinished(() => served.stop());
  await served.waitFor('meta', ({ notices }) =>
    notices.some(({ code }: { code: string }) => code === 'git-unreadable'),
  );
  await served.waitFor('revisions', ({ items }) => items[0]?.git.problem.endsWith('does not exist'));
}, 120_000);
