import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { configMap, deployment, helmRepository, INFRA_URL, kustomization } from '../../lib/demo/world/manifests';
import { type Lab, startLab } from '../lab/lab';
import { type apiClient, scratchDir, serveInProcess, spawnHeadway } from '../support/headway';

type Api = ReturnType<typeof apiClient>;

const repository = scratchDir();
const git = (...args: string[]) =>
  execFileSync('git', ['-C', repository, '-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args])
    .toString()
    .trim();
function commit(subject: string, folder?: string) {
  if (folder) {
    const dir = join(git('rev-parse', '--show-toplevel'), folder);
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, 'all.yaml'), `# ${subject}\n`);
    git('add', folder);
  }
  return git('commit', '-q', '--allow-empty', '-m', subject) || git('rev-parse', 'HEAD');
}
const ref = (cluster: string, kind: string, name: string, namespace = 'flux-system') => ({
  cluster,
  kind,
  namespace,
  name,
});
const apps = ref('folly', 'Kustomization', 'apps');
const podinfo = ref('folly', 'HelmRelease', 'podinfo', 'apps');
const BUILD_FAILED = { reason: 'BuildFailed', message: 'kustomize build failed: accumulating resources' };

let lab: Lab;
let headway: Awaited<ReturnType<typeof serveInProcess>>;

async function start(request: object, api: Api = headway) {
  const { status, body } = await api.post('actions', request);
  expect(status, JSON.stringify(body)).toBe(202);
  return body.id as string;
}
const ended = (id: string, api: Api = headway) =>
  api.waitFor(`actions/${id}`, ({ state }) => state !== 'running', 60_000);
const run = async (request: object, api: Api = headway) => ended(await start(request, api), api);
const applied = async (cluster: string) =>
  (await lab.cluster(cluster).get('Kustomization/apps')).status?.lastAppliedRevision;
const seen = ({ cluster, kind, namespace, name }: typeof apps, passes: Parameters<Api['waitFor']>[1]) =>
  headway.waitFor(`resources/${cluster}/${kind}/${namespace}/${name}`, passes);

beforeAll(async () => {
  git('init', '-q', '-b', 'main');
  commit('Begin');
  lab = await startLab({ git: repository });
  headway = await serveInProcess({
    kubeconfig: [lab.kubeconfig],
    git: [`${INFRA_URL}=${repository}`],
    gitInterval: '1s',
  });
  await headway.synced();
});

afterAll(async () => {
  await headway?.stop();
  await lab?.stop();
});

describe('reconcile', () => {
  it('says so when it applies the old commit again, and applies the new one with its source', async () => {
    const before = await applied('folly');
    const sha = commit('Merge a change');
    await seen(ref('folly', 'GitRepository', 'infra'), ({ lag }) => lag?.behind);

    const plain = await run({ action: 'reconcile', target: apps });
    expect(plain.warnings).toMatchObject([{ code: 'source-behind' }]);
    expect(plain.message).toContain(`has not fetched main@${sha.slice(0, 7)}`);
    expect(await applied('folly')).toBe(before);

    const withSource = await run({ action: 'reconcile', target: apps, withSource: true });
    expect(withSource).toMatchObject({ state: 'succeeded', message: `Applied main@${sha.slice(0, 7)}.`, warnings: [] });
    expect(withSource.steps.map(({ target }: { target: typeof apps }) => target.kind)).toEqual([
      'GitRepository',
      'Kustomization',
    ]);
    expect((await lab.cluster('folly').flux('get', 'kustomizations', 'apps')).stdout).toContain(sha.slice(0, 8));
  });

  it("fails with Flux's message, and names a block", async () => {
    const folly = lab.cluster('folly');
    await folly.break('Kustomization/monitoring', BUILD_FAILED);
    const monitoring = ref('folly', 'Kustomization', 'monitoring');
    expect(await run({ action: 'reconcile', target: monitoring })).toMatchObject({
      state: 'failed',
      message: BUILD_FAILED.message,
    });
    expect(await run({ action: 'reconcile', target: apps })).toMatchObject({
      state: 'failed',
      message: "Blocked: dependency 'flux-system/monitoring' is not ready",
    });
    lab.world.fix({ cluster: 'folly', kind: 'Kustomization', name: 'monitoring' });
    expect((await run({ action: 'reconcile', target: monitoring })).state).toBe('succeeded');
    await folly.ready('Kustomization/apps');
  });

  it('goes through the HelmChart, and needs a reset once retries are exhausted', async () => {
    const release = { cluster: 'folly', kind: 'HelmRelease', name: 'podinfo' };
    lab.world.registry.publishChart('podinfo', '6.9.0');
    lab.world.fail(release, { reason: 'UpgradeFailed', message: 'context deadline exceeded' });
    const first = await run({ action: 'reconcile', target: podinfo, withSource: true });
    expect(
      first.steps.map(({ target, state }: { target: typeof apps; state: string }) => `${target.kind} ${state}`),
    ).toEqual(['HelmRepository succeeded', 'HelmChart succeeded', 'HelmRelease failed']);

    lab.world.fix(release);
    await seen(podinfo, ({ retriesExhausted }) => retriesExhausted);
    expect(await run({ action: 'reconcile', target: podinfo })).toMatchObject({
      state: 'failed',
      warnings: [{ code: 'retries-exhausted' }],
    });
    expect(await run({ action: 'reconcile', target: podinfo, reset: true })).toMatchObject({
      state: 'succeeded',
      message: 'Deployed 6.9.0.',
    });

    const version = async () => (await lab.cluster('folly').get('HelmRelease/apps/podinfo')).status.history[0].version;
    const before = await version();
    await run({ action: 'reconcile', target: podinfo, force: true });
    expect(await version()).toBe(before + 1);
    await lab.cluster('offsite').reconcile('HelmRelease/apps/podinfo', { withSource: true });
  });

  it('refuses what Flux would ignore, with the reason, and audits that', async () => {
    const folly = lab.cluster('folly');
    await folly.apply([
      helmRepository('registry', { type: 'oci', url: 'oci://registry.example.com/charts' }),
      kustomization('going'),
    ]);
    await folly.patch('Kustomization/going', { metadata: { finalizers: ['example.com/hold'] } });
    await folly.delete('Kustomization/going');
    const [registry, going] = [ref('folly', 'HelmRepository', 'registry'), ref('folly', 'Kustomization', 'going')];
    await seen(going, ({ status }) => status === 'terminating');
    await seen(registry, Boolean);

    const refusal = async (request: object) => {
      const { status, body } = await headway.post('actions', { action: 'reconcile', ...request });
      return `${status} ${body.code}`;
    };
    expect(await refusal({ target: registry })).toBe('409 static');
    expect(await refusal({ target: going })).toBe('409 terminating');
    expect(await refusal({ target: { ...apps, name: 'absent' } })).toBe('404 not-found');
    expect(await refusal({ target: apps, force: true })).toBe('400 bad-parameter');
    expect(await refusal({})).toBe('400 bad-parameter');
    expect((await headway.get('audit')).items).toContainEqual(
      expect.objectContaining({ outcome: 'refused', detail: expect.stringContaining('static') }),
    );
    await folly.patch('Kustomization/going', { metadata: { finalizers: null } });
  });
});

describe('suspend and resume', () => {
  it('record who and why, in bulk, and the flux CLI agrees', async () => {
    const targets = [apps, ref('offsite', 'Kustomization', 'apps')];
    expect((await run({ action: 'suspend', targets, reason: 'Database migration' })).state).toBe('succeeded');
    expect((await seen(apps, Boolean)).suspension).toMatchObject({ by: 'anonymous', reason: 'Database migration' });
    expect((await lab.cluster('offsite').flux('reconcile', 'kustomization', 'apps')).stderr).toContain(
      'resource is suspended',
    );
    expect((await headway.post('actions', { action: 'reconcile', target: apps })).body.code).toBe('suspended');

    const mixed = await run({ action: 'reconcile', targets: [apps, ref('folly', 'Kustomization', 'config')] });
    expect(mixed.steps.map(({ state }: { state: string }) => state).sort()).toEqual(['failed', 'succeeded']);

    expect((await run({ action: 'resume', targets })).state).toBe('succeeded');
    const { spec, metadata } = await lab.cluster('folly').get('Kustomization/apps');
    expect(spec).not.toHaveProperty('suspend');
    expect(JSON.stringify(metadata.annotations)).not.toContain('headway/');
  });

  it('warn only when the parent will undo it', async () => {
    const folly = lab.cluster('folly');
    const parent = { cluster: 'folly', kind: 'Kustomization', name: 'parent' };
    lab.world.build(parent, [kustomization('stated', { suspend: false }), kustomization('silent')]);
    await folly.apply(kustomization('parent'));
    const warnings = async (name: string) => {
      const target = ref('folly', 'Kustomization', name);
      await seen(target, ({ status }) => status === 'ready');
      return (await run({ action: 'suspend', target })).warnings.map(({ code }: { code: string }) => code);
    };
    expect([await warnings('stated'), await warnings('silent')]).toEqual([['parent-will-undo'], []]);
    await folly.reconcile('Kustomization/parent');
    const suspended = async (name: string) => (await folly.get(`Kustomization/${name}`)).spec.suspend;
    expect([await suspended('stated'), await suspended('silent')]).toEqual([false, true]);
  });
});

describe('roll out', () => {
  const clusters = ['offsite', 'folly'];

  it('previews the runbook, starts once on a double click, and applies the head everywhere', async () => {
    const valuesFrom = [{ kind: 'ConfigMap', name: 'settings', optional: true }];
    await lab.cluster('folly').patch('HelmRelease/monitoring/prometheus', { spec: { valuesFrom } });
    await lab.quiet();
    const sha = commit('Ship it');
    const { body: plan } = await headway.post('actions/plan', { action: 'rollout', clusters });
    const offsite = plan.steps.filter(({ target }: { target: typeof apps }) => target.cluster === 'offsite');
    expect(
      offsite.map(({ operation, target }: { operation: string; target: typeof apps }) => `${operation} ${target.name}`),
    ).toEqual([
      'fetch infra',
      'apply config',
      'apply monitoring',
      'apply apps',
      'upgrade podinfo',
      'upgrade prometheus',
      'check-ready offsite',
      'check-pods offsite',
    ]);
    expect(await applied('offsite')).not.toContain(sha);

    const [id, again] = await Promise.all([1, 2].map(() => start({ action: 'rollout', clusters })));
    expect(again).toBe(id);
    const result = await ended(id);
    expect(result).toMatchObject({ state: 'succeeded', commit: sha });
    expect(result.steps.at(-1).message).toBe('The workloads that it changed have rolled out.');
    for (const cluster of clusters) expect(await applied(cluster)).toContain(sha);
    const asked = async (cluster: string) =>
      (await lab.cluster(cluster).get('HelmRelease/monitoring/prometheus')).status.lastHandledReconcileAt;
    expect([await asked('folly'), await asked('offsite')]).toEqual([expect.any(String), undefined]);
  });

  it('stops at the first failure, before the next cluster', async () => {
    const from = commit('Break monitoring', 'clusters/offsite/monitoring');
    lab.world.fail('Kustomization/monitoring', BUILD_FAILED, { from });
    const result = await run({ action: 'rollout', clusters, commit: from.slice(0, 8) });
    expect(result).toMatchObject({
      state: 'failed',
      message: `Stopped at monitoring on offsite. ${BUILD_FAILED.message}`,
    });
    expect((await lab.cluster('folly').get('GitRepository/infra')).status.artifact.revision).not.toContain(from);
    lab.world.fix('Kustomization/monitoring', { from: commit('Mend monitoring', 'clusters/offsite/monitoring') });
  });

  it('fails when Flux is green and the new Pods cannot start', async () => {
    const from = commit('Use an image that is not there', 'web');
    lab.world.breakImage('registry.example.com/web:404');
    await lab.cluster('offsite').apply(kustomization('web', { path: './web' }));
    await seen(ref('offsite', 'Kustomization', 'web'), ({ status }) => status === 'ready');
    lab.world.build('Kustomization/web', [deployment('apps/web', 'registry.example.com/web:404')], { from });
    const result = await run({ action: 'rollout', clusters });
    expect(result.message).toBe(
      'Stopped at offsite. Deployment apps/web cannot finish its rollout: image registry.example.com/web:404 cannot be pulled.',
    );
    lab.world.build('Kustomization/web', [configMap('apps/web')], { from: commit('Take it back', 'web') });
  });

  it('refuses an unknown commit, and one that main does not contain', async () => {
    expect((await headway.post('actions', { action: 'rollout', clusters, commit: 'f'.repeat(40) })).status).toBe(400);
    const unmerged = git('commit-tree', 'HEAD^{tree}', '-p', 'HEAD', '-m', 'Not merged');
    git('branch', 'feature', unmerged);
    expect((await headway.post('actions', { action: 'rollout', clusters, commit: unmerged })).body).toMatchObject({
      code: 'not-on-branch',
      detail: expect.stringContaining(`${unmerged.slice(0, 7)} is not on main`),
    });
  });

  it('says that an older commit is rolled out as the head, and refuses a head that has moved since the plan', async () => {
    const [older, head] = [commit('Older'), commit('Newer')];
    const request = { action: 'rollout', clusters, commit: older };
    const { body: plan } = await headway.post('actions/plan', request);
    expect(plan).toMatchObject({ commit: head, title: expect.stringContaining(head.slice(0, 7)) });
    expect(plan.rollout.commits.slice(0, 2).map(({ subject }) => subject)).toEqual(['Newer', 'Older']);
    expect(plan.warnings).toContainEqual({ code: 'later-head', summary: expect.stringContaining('1 later commit') });

    const unseen = commit('Pushed while the plan was open');
    expect((await headway.post('actions', { ...request, head })).body.code).toBe('head-moved');
    const { message } = await run({ ...request, head: unseen });
    expect(message).toContain(`${unseen.slice(0, 7)}, which contains ${older.slice(0, 7)}, is applied and ready`);
  });

  it('with no git access takes the head from the first fetch; is cancelled, times out and is interrupted', async () => {
    const args = ['--kubeconfig', lab.kubeconfig, '--data-dir', scratchDir()];
    let server = await spawnHeadway(args);
    await server.synced();
    const sha = commit('No git here');
    const { message } = await run({ action: 'rollout', clusters }, server);
    expect(message).toBe(
      `${sha.slice(0, 7)} is applied on offsite and folly, except by what is suspended. Suspended, and so left out on folly: silent.`,
    );

    await lab.cluster('offsite').setController('source-controller', { replicas: 0 });
    await server.waitFor('incidents', ({ items }) => items[0]?.cause === 'controller-down');
    const runInProgress = async (order: string[]) => {
      const id = await start({ action: 'rollout', clusters: order }, server);
      await server.waitFor(`actions/${id}`, ({ steps }) => steps[0].state === 'running');
      return id;
    };
    const cancelled = await runInProgress(['offsite']);
    expect((await server.post('actions', { action: 'rollout', clusters: ['folly', 'offsite'] })).body.code).toBe(
      'rollout-running',
    );
    expect((await server.post(`actions/${cancelled}/cancel`, {})).status).toBe(202);
    expect(await ended(cancelled, server)).toMatchObject({
      state: 'failed',
      stopped: 'cancelled',
      warnings: [{ code: 'controller-down' }],
    });

    const killed = await runInProgress(clusters);
    await server.stop('SIGKILL');
    server = await spawnHeadway([...args, '--action-timeout', '1s']);
    expect(await ended(killed, server)).toMatchObject({ state: 'failed', stopped: 'interrupted' });
    await server.synced();
    expect((await run({ action: 'reconcile', target: ref('offsite', 'GitRepository', 'infra') }, server)).state).toBe(
      'timed-out',
    );
    expect(await server.stop()).toBe(0);

    await lab.cluster('offsite').setController('source-controller', { replicas: 1 });
    server = await spawnHeadway(args);
    await server.synced();
    const continued = await run({ action: 'rollout', clusters, continues: killed }, server);
    expect(continued).toMatchObject({ state: 'succeeded', commit: sha });
    expect((await server.post('actions', { action: 'rollout', clusters, continues: continued.id })).status).toBe(400);
    await server.stop();
  });
});
