import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Diff, Inventory } from '../../lib/api/evidence';
import { MULTI_TENANT_ARGS } from '../../lib/demo/controllers/install';
import {
  configMap,
  deployment,
  helmRelease,
  kustomization,
  manifest,
  namespace,
  service,
} from '../../lib/demo/world/manifests';
import { startLab } from '../lab/lab';
import { serveInProcess } from '../support/headway';
import { grant } from '../support/kube-objects';

const VALUE = 'PLANTED-value';
const SECRET = 'PLANTED-secret';
const IMAGE = 'registry.example.com/checkout:2.0.0';
const CHECKOUT = 'resources/folly/HelmRelease/shop/checkout';

let lab: Awaited<ReturnType<typeof startLab>>;
let headway: Awaited<ReturnType<typeof serveInProcess>>;
let admin: ReturnType<typeof headway.as>;
let folly: ReturnType<typeof lab.cluster>;

const as = (user: string) => headway.as({ 'x-auth-request-email': user });
const changes = ({ lines }: Diff) =>
  lines.filter(({ type }) => type !== 'same').map(({ type, text }) => `${type} ${text.trim()}`);

beforeAll(async () => {
  lab = await startLab({ clusters: ['folly', 'offsite'] });
  folly = lab.cluster('folly');
  for (const name of ['folly', 'offsite'])
    await grant(lab.plane.cluster(name).request, { user: 'admin@example.com', verbs: ['*'] });
  await folly.apply([namespace('shop')]);
  await grant(lab.plane.cluster('folly').request, {
    user: 'tenant@example.com',
    verbs: ['list'],
    resources: ['helmreleases', 'deployments'],
    namespace: 'shop',
  });
  lab.world.registry.publishChart('checkout', '1.0.0', {
    render: ({ values }) => [
      deployment('shop/checkout', String(values.image), { container: { env: [{ name: 'DSN', value: values.dsn }] } }),
      manifest('v1', 'Secret', 'shop/checkout', { stringData: { key: `${SECRET}-${values.image}` } }),
    ],
  });
  lab.world.breakImage(IMAGE);
  await folly.apply([
    helmRelease('shop/checkout', { values: { image: 'registry.example.com/checkout:1.0.0', dsn: `${VALUE}-1` } }),
  ]);
  await folly.ready('HelmRelease/shop/checkout');
  await folly.patch('HelmRelease/shop/checkout', { spec: { values: { image: IMAGE, dsn: `${VALUE}-2` } } });
  headway = await serveInProcess({ kubeconfig: [lab.kubeconfig], auth: 'proxy', trustedProxy: ['127.0.0.1/32'] });
  admin = as('admin@example.com');
  await admin.waitFor(CHECKOUT, (release) => release.retriesExhausted, 60_000);
});

afterAll(async () => {
  await headway?.stop();
  await lab?.stop();
});

describe('a release whose image cannot be pulled', () => {
  it('is diagnosed from its Pod, and the commands run', async () => {
    const { diagnosis } = await admin.waitFor(
      CHECKOUT,
      (release) => release.diagnosis?.summary.includes(IMAGE),
      60_000,
    );
    expect(diagnosis).toMatchObject({
      cause: 'helm-retries-exhausted',
      title: 'Retries exhausted: an image cannot be pulled',
    });
    expect(diagnosis.commands.at(-1)).toBe('flux --context folly reconcile helmrelease checkout -n shop --reset');
    const described = await folly.kubectl(...diagnosis.commands[0].split(' ').slice(3));
    expect(described).toMatchObject({ code: 0, stdout: expect.stringContaining('ImagePullBackOff') });
  });

  it('shows its tree down to the failing Pod, and the events of that Pod alone', async () => {
    const { items }: Inventory = await admin.get(`${CHECKOUT}/inventory`);
    expect(items.map(({ kind, health }) => `${kind} ${health}`)).toEqual(['Deployment failed', 'Secret unknown']);
    const pods = items[0]?.descendants.filter(({ kind }) => kind === 'Pod') ?? [];
    expect(pods).toMatchObject([
      { depth: 2, health: 'failed', images: [IMAGE], detail: expect.stringContaining('cannot be pulled') },
      { depth: 2, health: 'ready' },
    ]);
    const pod = `pods/shop/${pods[0]?.name}`;
    expect((await admin.get(`${CHECKOUT}/${pod}/events`)).items).toMatchObject([
      { type: 'Warning', reason: 'BackOff' },
    ]);
    expect((await admin.request(`resources/folly/HelmRelease/apps/podinfo/${pod}/log`)).status).toBe(404);
  });

  it("lists Helm's history as helm does", async () => {
    const theirs = JSON.parse((await folly.helm('history', 'checkout', '-n', 'shop', '-o', 'json')).stdout);
    const { items } = await admin.get(`${CHECKOUT}/helm-history`);
    expect(items).toHaveLength(2);
    expect(items.toReversed()).toMatchObject(
      theirs.map(({ revision, status }: Record<string, unknown>) => ({ version: revision, status })),
    );
  });

  it('keeps values out of every ordinary answer, and says which differ', async () => {
    for (const part of [
      '',
      '/yaml',
      '/inventory',
      '/events',
      '/helm-history',
      '/helm-diff?from=0&to=2',
      '/helm-diff?from=1&to=2',
    ]) {
      expect(JSON.stringify(await admin.get(CHECKOUT + part)), part).not.toContain('PLANTED');
    }
    const { values, manifest } = await admin.get(`${CHECKOUT}/helm-diff?from=1&to=2`);
    expect(changes(values)).toContain('added dsn: "[redacted, differs]"');
    expect(changes(manifest)).toContain(`added image: ${IMAGE}`);
  });

  it('reveals values, never Secret data, and audits it', async () => {
    const { body } = await admin.post(`${CHECKOUT}/helm-diff/reveal`, { from: 1, to: 2 });
    expect(changes(body.values)).toContain(`added dsn: ${VALUE}-2`);
    expect(changes(body.manifest)).toEqual(
      expect.arrayContaining([`added value: ${VALUE}-2`, 'gap Secret shop/checkout']),
    );
    expect(JSON.stringify(body)).not.toContain(SECRET);
    expect((await as('tenant@example.com').post(`${CHECKOUT}/helm-diff/reveal`, { from: 1, to: 2 })).status).toBe(403);
    expect((await admin.get('audit')).items).toMatchObject([
      { who: 'tenant@example.com', what: 'values-revealed', outcome: 'refused' },
      { who: 'admin@example.com', what: 'values-revealed', outcome: 'succeeded' },
    ]);
  });

  it('names the permission that a tenant lacks, and shows the rest', async () => {
    const tenant = as('tenant@example.com');
    const events = await tenant.request(`${CHECKOUT}/events`);
    expect(await events.json()).toMatchObject({
      status: 403,
      detail: expect.stringContaining('list events in namespace shop'),
    });
    expect(await tenant.get(`${CHECKOUT}/inventory`)).toMatchObject({
      items: [{ kind: 'Deployment', descendants: [] }, { kind: 'Secret' }],
      notes: [expect.stringContaining('list replicasets.apps in namespace shop')],
    });
    expect(await tenant.get(`${CHECKOUT}/helm-history`)).toMatchObject({
      items: [{ version: 2, stored: false }, { version: 1 }],
      notes: [expect.stringContaining('get secrets in namespace shop')],
    });
    expect((await tenant.request('resources/folly/HelmRelease/apps/podinfo/yaml')).status).toBe(404);
    expect((await tenant.request(`${CHECKOUT}/spec-diff?with=offsite`)).status).toBe(404);
    expect((await tenant.get('origin?name=podinfo&namespace=apps')).items).toEqual([]);
  });
});

it('compares a spec with the same object on another cluster', async () => {
  const diff = await admin.get('resources/folly/GitRepository/flux-system/infra/spec-diff?with=offsite');
  expect(changes(diff)).toEqual(['removed interval: 1h', 'added interval: 5m']);
});

it('traces a Pod to its release, Kustomization, path and commit', async () => {
  const tree: Inventory = await admin.get('resources/folly/HelmRelease/apps/podinfo/inventory');
  const { revision } = await admin.get('resources/folly/Kustomization/flux-system/apps');
  expect(
    (await admin.get(`origin?cluster=folly&kind=pod&name=${tree.items[0]?.descendants.at(-1)?.name}`)).items,
  ).toMatchObject([
    {
      owners: [{ kind: 'ReplicaSet' }, { kind: 'Deployment' }],
      appliedBy: [
        { kind: 'HelmRelease', name: 'podinfo' },
        { kind: 'Kustomization', name: 'apps' },
      ],
      path: './clusters/folly/apps',
      commit: revision.split(':')[1],
      caveat: null,
    },
  ]);
});

it('gives no commit for a Service that only carries the labels, or that Flux never applied', async () => {
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' };
  await folly.apply([
    { ...service('apps/stray'), metadata: { namespace: 'apps', name: 'stray', labels } },
    service('shop/stray'),
  ]);
  expect((await admin.get('origin?name=stray')).items).toMatchObject([
    { appliedBy: [{ name: 'apps' }], commit: null, caveat: expect.stringContaining('not in its inventory') },
    { appliedBy: [], commit: null, caveat: 'No Flux object claims it.' },
  ]);
});

it('pages a 10,000-entry inventory in a 1 MB object, with workloads first', async () => {
  await folly.apply([kustomization('huge', { suspend: true }), configMap('shop/kept')]);
  await folly.settled('Kustomization/huge');
  const ids = Array.from({ length: 9998 }, (_, index) => `shop_${'settings-'.repeat(8)}${index}__ConfigMap`);
  const entries = [...ids, 'shop_kept__ConfigMap', 'shop_checkout_apps_Deployment'].map((id) => ({ id, v: 'v1' }));
  await folly.patch('Kustomization/huge', { status: { inventory: { entries } } }, { subresource: 'status' });
  const huge = 'resources/folly/Kustomization/flux-system/huge';
  await admin.waitFor(huge, ({ inventorySize }) => inventorySize === 10_000);

  const page = await admin.get(`${huge}/inventory?limit=3`);
  expect(page).toMatchObject({
    total: 10_000,
    nextCursor: '3',
    items: [{ kind: 'Deployment' }, { health: 'missing' }, { name: 'kept', health: 'present' }],
  });
  expect((await admin.get(`${huge}/inventory?q=configmap+kept`)).total).toBe(1);
  expect((await admin.get(`${huge}/yaml`)).yaml.length).toBeGreaterThan(1_000_000);
});

it("reads the controller's flags, and finds that the default account does not exist", async () => {
  await folly.setController('helm-controller', { args: MULTI_TENANT_ARGS });
  const refusal = await folly.kubectl('get', 'secrets', '-n', 'apps', '--as=system:serviceaccount:apps:flux-applier');
  await folly.break('HelmRelease/apps/podinfo', { reason: 'StateError', message: refusal.stderr });
  const { diagnosis } = await admin.waitFor(
    'resources/folly/HelmRelease/apps/podinfo',
    ({ diagnosis }) =>
      diagnosis?.summary.includes('does not exist') &&
      diagnosis.remedy.includes('--default-service-account=flux-applier'),
  );
  expect(diagnosis.cause).toBe('rbac-denied');
  expect(diagnosis.remedy).toMatch(/--no-cross-namespace-refs.*flux-system.*targetNamespace: apps/);
});
