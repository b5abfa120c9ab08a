import type { Views } from '../../access/filtered-fleet-views';
import { graphOf } from '../../analysis/graph/dependency-graph';
import { coversOf } from '../../analysis/view/covers';
import { covered } from '../../api/covers';
import { Graph, GraphQuery } from '../../api/graph';
import { get } from '../route';

export const graphRoutes = (views: Views) => [
  get('/api/v1/graph', {
    summary: 'What reads from, depends on and is managed by what, with cycles and the order of removal',
    query: GraphQuery,
    response: covered(Graph),
    version: views.version,
    handle: async ({ viewer, query: { cluster, at } }) => {
      const view = await views.open(viewer, at);
      const covers = coversOf(view, { cluster });
      return { ...graphOf(view, covers.clusters), covers };
    },
  }),
];
