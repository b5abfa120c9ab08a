import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Ref } from '../../lib/api/ref';
import { configMap, dependsOn, gitRepository, kustomization, namespace } from '../../lib/demo/world/manifests';
import { refKey, refPath } from '../../lib/flux/ref';
import { type Lab, startLab } from '../lab/lab';
import { until } from '../lab/until';
import { serveInProcess } from '../support/headway';
import { grant, KUSTOMIZE } from '../support/kube-objects';
import { BEHIND_PROXY, bearer, user } from '../support/signed-in';

type Server = Awaited<ReturnType<typeof serveInProcess>>;

const ADMIN = user('admin@example.com');
const TENANT = user('shop@example.com');
const FLUX_GROUPS = [KUSTOMIZE, 'source.toolkit.fluxcd.io', 'helm.toolkit.fluxcd.io'];
const ks = (id: string, cluster = 'folly'): Ref => {
  const [namespace, name] = id.split('/');
  return { cluster, kind: 'Kustomization', namespace, name };
};
/** Nothing that the tenant may read holds any of these. */
const HIDDEN = /vault|treasury|offsite|podinfo|prometheus/;

let lab: Lab;
let server: Server;
/** This server forgets its answers within a second, for the tests that change rights. */
let brisk: Server;
const servers: Server[] = [];

async function serve(flags: Record<string, unknown>) {
  const started = await serveInProcess({ kubeconfig: [lab.kubeconfig], ...flags });
  servers.push(started);
  return started;
}

const allow = (email: string, rule: Omit<Parameters<typeof grant>[1], 'user'>, cluster = 'folly') =>
  grant(lab.plane.cluster(cluster).request, { user: `sso:${email}`, ...rule });

beforeAll(async () => {
  lab = await startLab({ users: { reader: [], impersonator: [] } });
  const folly = lab.cluster('folly');
  await folly.apply([namespace('shop'), namespace('treasury')]);
  await Promise.all([
    ...lab.clusters.map(({ name }) => allow('admin@example.com', { verbs: ['*'] }, name)),
    allow('shop@example.com', { verbs: ['list'], apiGroups: FLUX_GROUPS, namespace: 'shop' }),
  ]);

  // shop/web waits on shop/db, which waits on flux-system/base, which waits on the failing treasury/vault.
  lab.world.fail('Kustomization/treasury/vault', { reason: 'BuildFailed', message: 'the vault is sealed' });
  await folly.apply([
    kustomization('treasury/vault'),
    gitRepository('treasury/catalogue'),
    kustomization('base', dependsOn('treasury/vault')),
    kustomization('shop/db', dependsOn('flux-system/base')),
    kustomization('shop/web', dependsOn('db')),
    kustomization('shop/calm'),
    kustomization('shop/lost', { sourceRef: { kind: 'GitRepository', name: 'catalogue' } }),
  ]);
  for (const id of ['shop/held', 'treasury/vault-keys']) {
    const held = configMap(id);
    await folly.apply({ ...held, metadata: { ...held.metadata, finalizers: ['example.com/hold'] } });
    await folly.delete(held);
  }

  const flags = { ...BEHIND_PROXY, userPrefix: 'sso:', groupPrefix: 'sso:', stuckAfter: '1s' };
  [server, brisk] = await Promise.all([
    serve({ ...flags, permissionCache: '10m' }),
    serve({ ...flags, permissionCache: '1s', permissionGrace: '2s' }),
  ]);
  const admin = server.as(ADMIN);
  await admin.waitFor(`resources/${refPath(ks('shop/web'))}`, ({ blockedBy }) => blockedBy[0]?.name === 'vault');
  await admin.waitFor('terminating', ({ total }) => total === 2);
  await server.as(TENANT).waitFor('resources', ({ total }) => total > 0);
});

afterAll(async () => {
  await Promise.all(servers.map((each) => each.stop()));
  await lab?.stop();
});

describe("under the clusters' RBAC", () => {
  test('a tenant sees its own namespace, and the counts are of that alone', async () => {
    const tenant = server.as(TENANT);
    const { items, total } = await tenant.get('resources?sort=name');
    expect(items.map(({ name }: Ref) => name)).toEqual(['calm', 'db', 'lost', 'web']);
    expect([total, (await tenant.get('overview')).total]).toEqual([4, 4]);
    expect((await tenant.get('clusters')).items).toMatchObject([{ name: 'folly' }]);
    expect((await tenant.get('resources?q=sealed')).total).toBe(0);
  });

  test('no route names what it may not see, though they do for an administrator', async () => {
    const { revision } = await server.as(TENANT).get(`resources/${refPath(ks('shop/calm'))}`);
    const incidents = (await server.as(ADMIN).get('incidents')).items;
    const values = (ref: Ref): Record<string, string> => ({ ...ref, sha: revision.slice(-40), id: incidents[0].id });
    const reads = server.routes.filter(
      (each) => !each.public && each.method === 'GET' && !each.path.endsWith('stream'),
    );
    const given = Object.entries({ cluster: 'folly', target: refKey(ks('shop/db')), at: new Date().toISOString() });
    const paths = reads.flatMap(({ path, query }) =>
      ['shop/web', 'shop/lost', 'shop/calm'].flatMap((id) => {
        const filled = path.replace(/\{(\w+)\}/g, (_, name) => values(ks(id))[name] ?? 'x');
        return [filled, `${filled}?${new URLSearchParams(given.filter(([name]) => query?.shape[name]))}`];
      }),
    );
    for (const url of new Set(paths)) {
      const answer = await server.as(TENANT).request(url);
      expect.soft(answer.status, url).toBeLessThan(500);
      expect.soft(await answer.text(), url).not.toMatch(HIDDEN);
    }
    for (const url of ['overview', 'history', 'terminating', '/metrics', `resources/${refPath(ks('shop/lost'))}`]) {
      expect(await (await server.as(ADMIN).request(url)).text(), url).toMatch(HIDDEN);
    }
  });

  test('a hidden cause still makes an incident, never a green page', async () => {
    const { verdict, incidents } = await server.as(TENANT).get('overview');
    expect(verdict.level).toBe('failing');
    expect(incidents.items).toContainEqual(expect.objectContaining({ cause: 'held-by-hidden', root: ks('shop/db') }));
  });

  test('forbidden and missing look alike', async () => {
    const answers = await Promise.all(
      ['treasury/vault', 'treasury/ghost'].map(async (id) => {
        const read = await server.as(TENANT).request(`resources/${refPath(ks(id))}`);
        const act = await server.as(TENANT).post('actions', { action: 'reconcile', target: ks(id) });
        const share = await server.as(TENANT).post('shares', { scope: ks(id), mode: 'live' });
        expect([read.status, act.status, share.status]).toEqual([404, 404, 404]);
        return JSON.stringify([await read.json(), act, share]).replaceAll(ks(id).name, 'NAME');
      }),
    );
    expect(answers[0]).toBe(answers[1]);
  });

  test('the stream tells of its own objects alone', async () => {
    const response = await server.as(TENANT).request('stream');
    await lab.cluster('folly').reconcile('Kustomization/treasury/vault');
    await lab.cluster('folly').reconcile('Kustomization/shop/calm');
    let heard = '';
    for await (const chunk of response.body as unknown as AsyncIterable<Uint8Array>) {
      heard += Buffer.from(chunk);
      if (heard.includes('"calm"')) break;
    }
    expect(heard).not.toMatch(HIDDEN);
  });

  test('a Terminating object of another kind needs the right to list that kind', async () => {
    expect((await server.as(TENANT).get('terminating')).total).toBe(0);
    await allow('shop@example.com', { verbs: ['list'], apiGroups: [''], resources: ['configmaps'], namespace: 'shop' });
    const { items } = await brisk.as(TENANT).waitFor('terminating', ({ total }) => total > 0);
    expect(items).toMatchObject([{ kind: 'ConfigMap', name: 'held' }]);
  });

  test('acting needs patch, and the refusal says so', async () => {
    const request = { action: 'reconcile', target: ks('shop/calm') };
    const refused = await server.as(TENANT).post('actions', request);
    expect(refused.status).toBe(403);
    expect(refused.body.detail).toContain(`sso:shop@example.com may not patch kustomizations.${KUSTOMIZE} in shop`);
    await allow('shop@example.com', { verbs: ['patch'], apiGroups: [KUSTOMIZE], namespace: 'shop' });
    await until(async () => (await brisk.as(TENANT).post('actions', request)).status === 202, 'the action to be taken');
  });

  test('events, logs and Helm values each need their own right, and a token needs its scope too', async () => {
    const release = 'resources/folly/HelmRelease/apps/podinfo';
    const { items } = await server.as(ADMIN).get(`${release}/inventory`);
    const pod = items[0].descendants.find(({ kind }: Ref) => kind === 'Pod').name;
    const version = (await server.as(ADMIN).get(`${release}/helm-history`)).items[0].version;
    type Client = ReturnType<Server['as']>;
    const reads = {
      events: (client: Client) => client.request(`${release}/events`),
      // No kubelet runs here, so a log that may be read is empty or cannot be had.
      'pods/log': (client: Client) => client.request(`${release}/pods/apps/${pod}/log`),
      secrets: (client: Client) => client.post(`${release}/helm-diff/reveal`, { from: 0, to: version }),
    };
    const allowedFor = async (client: Client) => {
      const answers = Object.entries(reads).map(async ([name, read]) => {
        const { status } = await read(client);
        expect(name === 'pods/log' ? [200, 403, 409, 502] : [200, 403], name).toContain(status);
        return status === 403 ? [] : name;
      });
      return (await Promise.all(answers)).flat();
    };

    const support = brisk.as(user('support@example.com'));
    const give = (verb: string, resources: string[], namespace = 'apps') =>
      allow('support@example.com', { verbs: [verb], resources, namespace });
    await give('get', ['pods/log', 'secrets'], 'shop');
    await give('list', ['helmreleases', 'deployments', 'replicasets', 'pods']);
    await support.waitFor(release, ({ name }) => name === 'podinfo');
    expect(await allowedFor(support)).toEqual([]);
    expect((await (await reads['pods/log'](support)).json()).detail).toContain('get pods/log in namespace apps');

    const granted: string[] = [];
    for (const resource of Object.keys(reads)) {
      await give(resource === 'events' ? 'list' : 'get', [resource]);
      granted.push(resource);
      await until(async () => (await allowedFor(support)).includes(resource), `${resource} to be allowed`);
      expect(await allowedFor(support)).toEqual(granted);
    }

    const withToken = async (scopes: string[]) =>
      brisk.as(bearer((await support.post('tokens', { name: 'script', scopes })).body.token));
    expect(await allowedFor(await withToken([]))).toEqual(['events']);
    expect(await allowedFor(await withToken(['inspect']))).toEqual(granted);
  });

  test('a group counts, with its prefix, but system:masters cannot be claimed', async () => {
    await lab
      .cluster('folly')
      .kubectl('create', 'clusterrolebinding', 'sre', '--clusterrole=cluster-admin', '--group=sso:sre');
    await brisk.as(user('new@example.com', 'sre')).waitFor('clusters', ({ total }) => total === 1);

    const unprefixed = await serve(BEHIND_PROXY);
    await unprefixed.as(user('sso:admin@example.com')).waitFor('clusters', ({ total }) => total === 2);
    const claimant = unprefixed.as(user('new@example.com', 'system:masters'));
    expect((await claimant.get('me')).noAccess).toContain('new@example.com, in no group');
    expect((await claimant.get('clusters')).total).toBe(0);
  });

  test('a live link shows no more than its maker may see, then or later', async () => {
    const revoke = await allow('temp@example.com', { verbs: ['list'], apiGroups: FLUX_GROUPS, namespace: 'shop' });
    const maker = brisk.as(user('temp@example.com'));
    await maker.waitFor('resources', ({ total }) => total === 4);
    const { url } = (await maker.post('shares', { scope: {}, mode: 'live', messages: true })).body;
    const shared = await brisk.as(ADMIN).get(`${url}/status.json`);
    expect(shared.total).toBe(4);
    expect(JSON.stringify(shared)).not.toMatch(HIDDEN);

    await revoke();
    const emptied = await brisk.waitFor(`${url}/status.json`, ({ total }) => total === 0);
    expect(emptied).toMatchObject({ verdict: { level: 'unknown' }, clusters: [], timeline: [] });
  });
});

describe("Headway's own credentials", () => {
  const folly = () => lab.plane.cluster('folly').request;
  const reading = (name: string) => grant(folly(), { user: name, verbs: ['get', 'list', 'watch'] });
  const suspend = { action: 'suspend', target: ks('flux-system/apps'), reason: 'a test' };

  test('decide when sign-in is off; and where they cannot review, nobody is let in', async () => {
    await reading('reader');
    const flags = { kubeconfig: [await lab.plane.kubeconfigOf('reader')], context: ['folly'] };
    const open = await serve(flags);
    await open.waitFor(`resources/${refPath(suspend.target)}`, ({ status }) => status === 'ready');
    const { status, body } = await open.post('actions', suspend);
    expect([status, body.detail]).toEqual([403, expect.stringContaining("Headway's own credentials may not patch")]);

    const guarded = await serve({ ...flags, ...BEHIND_PROXY, userPrefix: 'sso:' });
    await guarded.as(ADMIN).waitFor('me', ({ notices }) => notices[0]?.code === 'reviews-forbidden');
    expect((await guarded.as(ADMIN).get('resources')).total).toBe(0);
  });

  test('need no patch with --impersonate, which acts as the user', async () => {
    await reading('impersonator');
    await grant(folly(), {
      user: 'impersonator',
      verbs: ['impersonate', 'create'],
      resources: ['users', 'subjectaccessreviews'],
    });
    const kubeconfig = [await lab.plane.kubeconfigOf('impersonator')];
    const flags = { kubeconfig, context: ['folly'], ...BEHIND_PROXY, userPrefix: 'sso:', impersonate: true };
    const admin = (await serve(flags)).as(ADMIN);
    await admin.waitFor(`resources/${refPath(suspend.target)}`, ({ status }) => status === 'ready');
    const { body } = await admin.post('actions', suspend);
    expect((await admin.waitFor(`actions/${body.id}`, ({ state }) => state !== 'running')).state).toBe('succeeded');
    expect((await lab.cluster('folly').get('Kustomization/apps')).spec.suspend).toBe(true);
  });
});

test('while a cluster is unreachable, reading holds for the grace, and acting does not', async () => {
  const admin = brisk.as(ADMIN);
  // One server's grace outlasts the test and the other's ends at once, so that no check races with it.
  const patient = (await serve({ ...BEHIND_PROXY, userPrefix: 'sso:', groupPrefix: 'sso:', permissionCache: '1s' })).as(
    ADMIN,
  );
  for (const each of [admin, patient]) await each.waitFor('resources?cluster=offsite', ({ total }) => total > 0);
  await lab.plane.cluster('offsite').kill();
  await patient.waitFor('me', ({ notices }) => notices[0]?.code === 'rights-held');
  expect((await patient.get('resources?cluster=offsite')).total).toBeGreaterThan(0);
  const act = await patient.post('actions', { action: 'reconcile', target: ks('flux-system/apps', 'offsite') });
  expect(act.status).toBeGreaterThanOrEqual(400);

  await admin.waitFor('me', ({ notices }) => notices[0]?.code === 'rights-unknown');
  expect((await admin.get('resources?cluster=offsite')).total).toBe(0);
  expect((await admin.get('clusters')).items).toMatchObject([{ name: 'folly' }, { name: 'offsite' }]);

  // Of someone whom it was never asked about, nothing is assumed, and their links do not say that all is well.
  await allow('late@example.com', { verbs: ['list'], resources: ['helmreleases'] });
  const late = brisk.as(user('late@example.com'));
  expect((await late.waitFor('clusters', ({ total }) => total > 1)).items).toMatchObject([
    { name: 'folly' },
    { name: 'offsite', server: '' },
  ]);
  const { verdict } = (await late.post('shares/preview', { scope: {}, mode: 'live' })).body;
  expect(verdict).toEqual({
    level: 'unknown',
    sentence: 'offsite cannot be reached.',
  });
});
