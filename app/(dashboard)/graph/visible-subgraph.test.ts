import { describe, expect, it } from 'vitest';
import type { GraphEdge, GraphNode } from '@/lib/api/graph';
import { indexGraph, lineageOf, unhealthyIn } from './graph-index';
import { MAX_DRAWN, type SubgraphQuery, visibleSubgraph } from './visible-subgraph';

const KINDS: Record<string, string> = {
  git: 'GitRepository',
  repo: 'HelmRepository',
  chart: 'HelmChart',
  web: 'HelmRelease',
};

function build(ids: string[], edges: string[], statuses: Record<string, GraphNode['status']> = {}) {
  const rest = {
    cluster: 'c',
    namespace: 'n',
    stale: false,
    cause: null,
    warned: false,
    blockedBy: [],
    holdsUp: 0,
    unseen: 0,
  };
  return indexGraph({
    nodes: ids.map((id) => ({
      ...rest,
      id,
      name: id,
      kind: KINDS[id] ?? 'Kustomization',
      status: statuses[id] ?? 'ready',
    })),
    edges: edges.map((edge) => edge.split(' ')).map(([from, type, to]) => ({ from, type, to }) as GraphEdge),
    cycles: [],
  });
}

const fleet = (statuses?: Record<string, GraphNode['status']>) =>
  build(
    ['git', 'root', 'base', 'apps', 'other', 'repo', 'chart', 'web'],
    [
      ...['root', 'base', 'apps', 'other'].map((name) => `git source ${name}`),
      'root manages git',
      'base dependsOn apps',
      'apps manages repo',
      'apps manages web',
      'repo source chart',
      'chart source web',
    ],
    statuses,
  );

const ask = (graphIndex: ReturnType<typeof build>, query: Partial<SubgraphQuery>) =>
  visibleSubgraph(graphIndex, {
    view: 'outline',
    focus: null,
    opened: [],
    anchor: null,
    unhealthy: unhealthyIn(graphIndex),
    ...query,
  });

describe('the scene', () => {
  it('is the failing path, with the healthy rest folded behind it', () => {
    const subgraph = ask(fleet({ base: 'failed', apps: 'blocked' }), { view: 'trouble' });
    expect(subgraph.ids).toEqual(['git', 'base', 'apps']);
    expect(Object.fromEntries(subgraph.folds)).toEqual({ git: ['root', 'other'], apps: ['repo', 'web'] });
  });

  it('bridges a HelmChart unless that is unhealthy', () => {
    const opened = ask(fleet(), { opened: ['apps'] });
    expect(opened.ids).toEqual(['git', 'root', 'base', 'apps', 'other', 'repo', 'web']);
    expect(opened.edges).toContainEqual({ from: 'repo', to: 'web', type: 'source' });
    expect(ask(fleet({ chart: 'failed', web: 'blocked' }), { view: 'trouble' }).ids).toContain('chart');
  });

  it("is an object's upstream and downstream, which a bootstrap loop does not widen", () => {
    expect(ask(fleet(), { focus: 'base' }).ids).toEqual(['git', 'base', 'apps', 'repo', 'web']);
    expect([...lineageOf(fleet(), 'root').downstream]).toEqual(['root']);
  });

  it('does not follow a status that changed after the view was chosen', () => {
    const unhealthy = unhealthyIn(fleet({ base: 'failed' }));
    expect(ask(fleet({ web: 'failed' }), { view: 'trouble', unhealthy })).toEqual(
      ask(fleet({ base: 'failed' }), { view: 'trouble' }),
    );
  });

  it('keeps what is nearest when it is over the limit, and counts the rest', () => {
    const ids = Array.from({ length: MAX_DRAWN + 10 }, (_, i) => `k${i}`);
    const last = ids.at(-1) ?? '';
    const subgraph = ask(
      build(
        ids,
        ids.slice(1).map((id, i) => `k${i} dependsOn ${id}`),
      ),
      { focus: last, anchor: last },
    );
    expect([subgraph.cut, subgraph.ids[0], subgraph.ids.at(-1)]).toEqual([10, 'k10', last]);
  });
});
