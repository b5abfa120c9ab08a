import { describe, expect, it } from 'vitest';
import { DAY } from '../../formats/time';
import type { KubeObject } from '../cluster';
import { conditionOf, type FluxObject, isFluxObject } from '../controllers/flux-api';
import { Simulation } from '../simulation';
import { CLUSTERS } from './layout';
import { PAST } from './past';
import { SCENARIOS, type ScenarioName } from './scenarios';

interface Outcome {
  /** Every object that is not simply well, as `cluster Kind/name: what`. */
  troubles: string[];
  find(cluster: string, kind: string, name: string): FluxObject;
}

function troubleOf(object: KubeObject, head: string | undefined): string | undefined {
  if (object.metadata.deletionTimestamp) return 'Terminating';
  if (!isFluxObject(object)) return undefined;
  if (object.spec.suspend) return 'suspended';
  if (object.kind === 'GitRepository' && !object.status?.artifact?.revision.endsWith(`:${head}`)) return 'behind';
  const ready = conditionOf(object, 'Ready');
  return ready?.status === 'True' ? undefined : String(ready?.reason);
}

async function played(scenario: ScenarioName): Promise<Outcome> {
  const errors: unknown[] = [];
  const simulation = new Simulation({ repositoryDir: null, events: false, onError: (error) => errors.push(error) });
  for (const name of CLUSTERS) await simulation.add(name);
  await simulation.play([...PAST, ...SCENARIOS[scenario]]);
  await simulation.stop();
  expect(errors).toEqual([]);
  const all = simulation.hosted.flatMap(({ cluster }) =>
    cluster.store
      .all()
      .flatMap((table) =>
        table.list().map((object) => ({ id: `${cluster.name} ${object.kind}/${object.metadata.name}`, object })),
      ),
  );
  return {
    troubles: all
      .flatMap(({ id, object }) => {
        const trouble = troubleOf(object, simulation.repo.head);
        return trouble ? `${id}: ${trouble}` : [];
      })
      .sort(),
    find: (cluster, kind, name) => all.find(({ id }) => id === `${cluster} ${kind}/${name}`)?.object as FluxObject,
  };
}

const waiting = (...names: string[]): string[] =>
  names.map((name) => `folly Kustomization/${name}: DependencyNotReady`);
const daysSince = (time: unknown): number => Math.round((Date.now() - Date.parse(String(time))) / DAY);

describe.concurrent('a scenario is calm apart from its fault', () => {
  it.each<[ScenarioName, string[]]>([
    ['calm', []],
    ['not-fetched', ['folly GitRepository/infra: behind']],
    ['deleted-dependency', waiting('alerting', 'apps', 'auth', 'backups', 'databases', 'media', 'runners', 'shop')],
    ['image-pull', ['offsite HelmRelease/checkout: UpgradeFailed', 'offsite Kustomization/shop: HealthCheckFailed']],
    ['crash-loop', []],
    ['flux-applier', ['offsite HelmRelease/ledger: StateError']],
    ['namespace-held', ['folly Namespace/preview: Terminating', 'folly Service/gateway: Terminating']],
    ['cleanup-hang', ['folly HelmRelease/reports: Terminating']],
  ])('%s', async (scenario, troubles) => {
    expect((await played(scenario)).troubles).toEqual(troubles);
  });

  it('missing-crd, whose age shows in history but not in the condition', async () => {
    const { troubles, find } = await played('missing-crd');
    expect(troubles).toEqual([
      ...waiting('alerting', 'apps', 'dashboards'),
      'folly Kustomization/monitoring: ReconciliationFailed',
    ]);
    const monitoring = find('folly', 'Kustomization', 'monitoring');
    const [latest] = monitoring.status?.history ?? [];
    expect(daysSince(latest && 'firstReconciled' in latest && latest.firstReconciled)).toBe(4);
    expect(daysSince(conditionOf(monitoring, 'Ready')?.lastTransitionTime)).toBe(0);
  });

  it('renamed-service, which Flux does not notice', async () => {
    const { troubles, find } = await played('renamed-service');
    expect(troubles).toEqual([]);
    expect(find('offsite', 'Service', 'cache').metadata.labels).toMatchObject({
      'kustomize.toolkit.fluxcd.io/name': 'edge',
    });
    const services = find('offsite', 'Kustomization', 'edge').status?.inventory?.entries.filter(({ id }) =>
      id.endsWith('_Service'),
    );
    expect(services).toEqual([{ id: 'edge_edge-cache__Service', v: 'v1' }]);
  });

  it('forgotten-suspend, dated by its field manager', async () => {
    const { troubles, find } = await played('forgotten-suspend');
    expect(troubles).toEqual(['offsite Kustomization/backups: suspended']);
    const entry = find('offsite', 'Kustomization', 'backups').metadata.managedFields?.find(
      ({ manager }) => manager === 'flux',
    );
    expect([entry?.fieldsV1, daysSince(entry?.time)]).toEqual([{ 'f:spec': { 'f:suspend': {} } }, 8]);
  });
});
