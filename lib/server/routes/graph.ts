import type { Views } from '../../access/filtered-fleet-views';
import { graphOf } from '../../analysis/graph/dependency-graph';
import { Graph, GraphQuery } from '../../api/graph';
import { notFound } from '../../http/errors';
import { get } from '../route';

export const graphRoutes = (views: Views) => [
  get('/api/v1/graph', {
    summary: 'What reads from, depends on and is managed by what, with cycles and the order of removal',
    query: GraphQuery,
    response: Graph,
    version: views.version,
    handle: async ({ viewer, query: { cluster, at } }) => {
      const view = await views.open(viewer, at);
      const names = view.clusters().map(({ name }) => name);
      if (cluster !== undefined && !names.includes(cluster)) throw notFound(`The cluster "${cluster}"`);
      return graphOf(view, cluster === undefined ? names : [cluster]);
    },
  }),
];
