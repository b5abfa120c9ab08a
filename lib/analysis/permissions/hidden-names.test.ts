import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import type { Ref } from '../../api/ref';
import { type Draft, objectOf, revisionOf, testFleet } from '../../fleet/test-fleet';
import { diagnose } from '../diagnosis/diagnose';
import { graphOf } from '../graph/dependency-graph';
import { incidentsOf } from '../incidents/fleet-incidents';
import { FetchLog } from '../lag/fetch-log';
import { HighestChartVersions } from '../lag/highest-chart-versions';
import { lagOf } from '../lag/input-lag';
import { Inputs } from '../lag/inputs';
import { RevisionOrder } from '../lag/revision-order';
import { overviewOf } from '../overview/overview';
import { filterForViewer } from './filter-for-viewer';

const SOURCES = 2;
const APPLIERS = 5;
/** Words of Headway's own sentences and commands, and names that sort before and after the visible ones. */
const WORDS = ['git', 'source', 'flux', 'the', 'kustomization', 'reconcile', 'it', 'not', 'a', 'zz', 'vault', 'is'];

const READY: Record<string, Draft['ready']> = {
  build: ['False', 'BuildFailed', 'kustomize build failed: accumulating resources'],
  path: ['False', 'ArtifactFailed', 'kustomization path not found'],
  rbac: [
    'False',
    'ReconciliationFailed',
    'User "system:serviceaccount:shop:flux-applier" cannot patch resource "secrets"',
  ],
  waiting: ['False', 'DependencyNotReady', 'a dependency is not ready'],
  sourceless: ['False', 'ArtifactFailed', 'Source artifact not found, retrying in 30s'],
  refused: ['False', 'AuthenticationFailed', 'authentication required'],
};

const applier = fc.nat(APPLIERS - 1).map((i) => SOURCES + i);
const node = (...states: string[]) =>
  fc.record({
    hidden: fc.boolean(),
    state: fc.constantFrom('ready', 'suspended', 'absent', ...states),
    revision: fc.constantFrom('a', 'b'),
    source: fc.nat(SOURCES - 1),
    needs: fc.uniqueArray(applier, { maxLength: 2 }),
    owner: fc.option(applier),
  });
const fleets = fc.tuple(
  ...Array.from({ length: SOURCES }, () => node('refused')),
  ...Array.from({ length: APPLIERS }, () => node('build', 'path', 'rbac', 'waiting', 'waiting', 'sourceless')),
);
const namings = fc.record({
  namespaces: fc.shuffledSubarray(WORDS, { minLength: 2 }),
  names: fc.shuffledSubarray([...WORDS, 'app0', 'app2', 'app3', 'app4'], { minLength: SOURCES + APPLIERS }),
});

/** All that a viewer of the namespace `shop` gets, when the hidden objects have these names. */
function answers(nodes, { namespaces, names }) {
  const idOf = (i: number) =>
    nodes[i].hidden ? { namespace: namespaces[i % 2], name: names[i] } : { namespace: 'shop', name: `app${i}` };
  const revisionOrder = new RevisionOrder(new FetchLog(), new Map());
  const peers = new HighestChartVersions(() => {});
  const inputs = new Inputs(revisionOrder, { ownerOf: () => undefined, metadata: () => null });
  let whole = { get: () => undefined, dependents: () => [] };
  const { fleet, put } = testFleet({
    diagnose,
    observe: (object, now) => void (object.source && revisionOrder.log.observe(object, now)),
    lag: (object, assessment, clusterContext) =>
      lagOf(object, assessment, clusterContext, { revisionOrder, peers, inputs, view: whole }),
  });
  whole = fleet.view;
  const objects = nodes.flatMap(({ state, revision, source, needs, owner }, i) => {
    if (state === 'absent') return [];
    const { namespace, name } = idOf(i);
    const common = { ready: READY[state], metadata: { namespace, uid: `${i}` } };
    const suspend = state === 'suspended';
    if (i < SOURCES) {
      const lastUpdateTime = revision === 'a' ? '2025-01-01T00:00:00Z' : '2025-01-02T00:00:00Z';
      const status = { artifact: { revision: revisionOf(revision), lastUpdateTime } };
      return objectOf('GitRepository', name, { ...common, status, spec: { suspend, url: 'https://example.com/r' } });
    }
    const labels = owner && {
      'kustomize.toolkit.fluxcd.io/name': idOf(owner).name,
      'kustomize.toolkit.fluxcd.io/namespace': idOf(owner).namespace,
    };
    const spec = { suspend, dependsOn: needs.map(idOf), sourceRef: { kind: 'GitRepository', ...idOf(source) } };
    return objectOf('Kustomization', name, { ...common, spec, metadata: { ...common.metadata, labels } });
  });
  put(...objects);
  fleet.stop();
  const canSee = ({ namespace }: Ref) => namespace === 'shop';
  const view = filterForViewer(fleet.view, { canSee, canSeeCluster: (cluster) => cluster === 'folly' });
  const resources = [...view.entries()].map(({ resource }) => resource);
  return [resources, incidentsOf(view), overviewOf(view, Date.now()), graphOf(view, ['folly'])];
}

test('renaming what is hidden never changes what a restricted viewer gets', ({ onTestFinished }) => {
  vi.useFakeTimers({ now: Date.parse('2025-01-03T00:00:00Z') });
  onTestFinished(() => void vi.useRealTimers());
  const property = fc.property(fleets, namings, namings, (nodes, first, second) => {
    expect(answers(nodes, first)).toEqual(answers(nodes, second));
  });
  fc.assert(property, { seed: 14, numRuns: 150 });
});
