import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Graph } from '../../api/graph';
import { connected, type Draft, objectOf, testFleet } from '../../fleet/test-fleet';
import { filterForViewer } from '../permissions/filter-for-viewer';
import { graphOf } from './dependency-graph';

const ks = (name: string, draft?: Draft) => objectOf('Kustomization', name, draft);
const waiting = (...dependsOn: string[]): Draft => ({ ready: ['False', 'DependencyNotReady'], dependsOn });
const managedBy = (name: string): Draft => ({
  metadata: {
    labels: { 'kustomize.toolkit.fluxcd.io/name': name, 'kustomize.toolkit.fluxcd.io/namespace': 'flux-system' },
  },
});
const nameOf = (id: string) => id.split('/').at(-1);
const edgesOf = ({ edges }: Graph) => edges.map(({ from, to, type }) => `${nameOf(from)} ${type} ${nameOf(to)}`).sort();

function graphWith(...objects: ReturnType<typeof objectOf>[]) {
  const { fleet, put } = testFleet();
  for (const object of objects) fleet.upsert(object);
  put();
  return { fleet, graph: Graph.parse(graphOf(fleet.view, ['folly'])) };
}

describe('the graph', () => {
  it('runs from the source, the dependency and the parent to what follows, and is torn down in reverse', () => {
    const { graph } = graphWith(ks('base'), ks('apps', { dependsOn: ['base', 'base'] }), ks('shop', managedBy('apps')));
    expect(graph.nodes[0]).toMatchObject({
      id: 'folly/GitRepository/flux-system/infra',
      cluster: 'folly',
      status: 'ready',
    });
    expect(edgesOf(graph)).toEqual([
      'apps manages shop',
      'base dependsOn apps',
      'infra source apps',
      'infra source base',
      'infra source shop',
    ]);
    expect(graph.teardownOrder.map((wave) => wave.map(nameOf))).toEqual([['shop'], ['apps'], ['base'], ['infra']]);
  });

  const teardown = (...objects: ReturnType<typeof objectOf>[]) =>
    graphWith(...objects).graph.teardownOrder.map((wave) => wave.map(nameOf).join(' '));

  it.each([[[]], [['root']]])('tears down users before the operator that their dependency manages, given %j', (all) => {
    expect(
      teardown(
        ks('root', managedBy('root')),
        ks('base', { ...managedBy('root'), dependsOn: all }),
        ks('operators', managedBy('base')),
        ks('rook', managedBy('operators')),
        ks('apps', { ...managedBy('root'), dependsOn: ['base', ...all] }),
        ks('shop', managedBy('apps')),
      ),
    ).toEqual(['shop', 'apps', 'rook', 'operators', 'base', 'root', 'infra']);
  });

  it('tears down what depends on its own ancestor before its siblings, and after what it manages', () => {
    expect(
      teardown(
        ks('top'),
        ks('rook', managedBy('top')),
        ks('mid', managedBy('top')),
        ks('user', { ...managedBy('mid'), dependsOn: ['top'] }),
        ks('leaf', managedBy('user')),
      ),
    ).toEqual(['leaf', 'user', 'mid rook', 'top', 'infra']);
  });

  it('lets a stated dependency outweigh one that is only implied', () => {
    expect(
      teardown(
        ks('base'),
        ks('apps', { dependsOn: ['base'] }),
        ks('late', { ...managedBy('base'), dependsOn: ['apps'] }),
      ),
    ).toEqual(['late', 'apps', 'base', 'infra']);
  });

  it('tears down a whole tree before any of the tree that it depends on', () => {
    const trees = fc.array(fc.record({ on: fc.nat(), parents: fc.array(fc.nat(), { maxLength: 3 }) }), {
      maxLength: 5,
    });
    const property = fc.property(trees, (all) => {
      const waves = teardown(
        ...all.flatMap(({ on, parents }, t) => [
          ks(`t${t}-0`, { dependsOn: t ? [`t${on % t}-0`] : [] }),
          ...parents.map((parent, i) => ks(`t${t}-${i + 1}`, managedBy(`t${t}-${parent % (i + 1)}`))),
        ]),
      );
      for (const [t, { on }] of [...all.entries()].slice(1)) {
        expect(waves.findLastIndex((wave) => wave.includes(`t${t}-`))).toBeLessThan(
          waves.findIndex((wave) => wave.includes(`t${on % t}-`)),
        );
      }
    });
    fc.assert(property, { seed: 4, numRuns: 60 });
  });

  it('has a node for a missing dependency, with what it holds up, and leaves it out of the teardown', () => {
    const { graph } = graphWith(ks('a', waiting('gone')), ks('b', waiting('a')));
    expect(graph.nodes.find(({ name }) => name === 'gone')).toMatchObject({ status: 'missing', holdsUp: 2 });
    expect(graph.teardownOrder.flat().map(nameOf)).toEqual(['b', 'a', 'infra']);
  });

  it('gives each cycle in the order of its edges, and takes no bootstrap loop for one', () => {
    const { graph } = graphWith(
      objectOf('GitRepository', 'infra', managedBy('root')),
      ks('root', managedBy('root')),
      ks('a', waiting('c')),
      ks('b', waiting('a')),
      ks('c', waiting('b')),
      ks('self', waiting('self')),
    );
    expect(graph.cycles.map((cycle) => cycle.map(nameOf).join(''))).toEqual([
      expect.stringMatching(/^(abc|bca|cab)$/),
      'self',
    ]);
    expect(edgesOf(graph)).toContain('root manages infra');
    expect(graph.teardownOrder.at(-1)?.map(nameOf)).toEqual(['infra']);
  });

  it("links a release to its chart's source while there is no HelmChart", () => {
    const spec = { chart: { spec: { chart: 'web', sourceRef: { kind: 'HelmRepository', name: 'charts' } } } };
    const { graph } = graphWith(objectOf('HelmRelease', 'web', { spec }));
    expect(edgesOf(graph)).toEqual(['charts source web']);
    expect(graph.nodes.filter(({ status }) => status === 'missing')).toMatchObject([{ kind: 'HelmRepository' }]);
  });

  it('neither names nor calls missing what the viewer or Headway cannot see', () => {
    const { fleet } = graphWith(
      ks('secret', { ready: ['False', 'BuildFailed'] }),
      ks('apps', { ...waiting('secret'), ...managedBy('secret') }),
    );
    const view = filterForViewer(fleet.view, {
      seesAll: false,
      canSeeCluster: () => true,
      canSee: ({ name }) => name !== 'secret',
    });
    expect(JSON.stringify(graphOf(view, ['folly']))).not.toContain('secret');

    const kinds = connected('folly').kinds.map((each) => ({
      ...each,
      mode: each.kind === 'Bucket' ? ('forbidden' as const) : each.mode,
    }));
    fleet.setCluster(connected('folly', { kinds }));
    fleet.upsert(ks('data', { spec: { sourceRef: { kind: 'Bucket', name: 'store' } } }));
    fleet.flush();
    const { nodes } = graphOf(fleet.view, ['folly']);
    expect(nodes.find(({ name }) => name === 'data')?.unseen).toBe(1);
    expect(nodes.map(({ name }) => name)).not.toContain('store');
  });

  it('merges the waves of several clusters', () => {
    const { fleet } = graphWith(ks('apps'));
    expect(graphOf(fleet.view, ['folly', 'offsite']).teardownOrder).toEqual([
      ['folly/Kustomization/flux-system/apps', 'offsite/GitRepository/flux-system/infra'],
      ['folly/GitRepository/flux-system/infra'],
    ]);
  });

  it('holds a chain 5,000 deep', () => {
    const { graph } = graphWith(
      ...Array.from({ length: 5000 }, (_, i) => ks(`k${i}`, { dependsOn: i ? [`k${i - 1}`] : [] })),
    );
    expect(graph.teardownOrder).toHaveLength(5001);
    expect(graph.teardownOrder[0]?.map(nameOf)).toEqual(['k4999']);
  });

  it('orders every object once, each before all that it needs outside its cycle', () => {
    const pick = fc.nat(9).map((n) => `k${n}`);
    const drafts = fc.array(fc.record({ dependsOn: fc.array(pick, { maxLength: 2 }), parent: pick }), { maxLength: 8 });
    const property = fc.property(drafts, (all) => {
      const { graph } = graphWith(
        ...all.map(({ dependsOn, parent }, i) => ks(`k${i}`, { dependsOn, ...managedBy(parent) })),
      );
      const waveOf = (id: string) => graph.teardownOrder.findIndex((wave) => wave.includes(id));
      const indexOf = (id: string) => graph.nodes.findIndex((node) => node.id === id);
      expect(graph.teardownOrder.flat()).toHaveLength(all.length + 1);
      for (const { from, to, type } of graph.edges) {
        if (type === 'manages' || graph.cycles.some((cycle) => cycle.includes(from) && cycle.includes(to))) continue;
        expect(indexOf(from)).toBeLessThan(indexOf(to));
        if (waveOf(from) >= 0) expect(waveOf(to)).toBeLessThan(waveOf(from));
      }
    });
    fc.assert(property, { seed: 4, numRuns: 60 });
  });
});
