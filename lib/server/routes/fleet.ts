import { z } from 'zod';
import type { Views } from '../../access/filtered-fleet-views';
import { markUnchecked } from '../../access/mark-unchecked';
import type { Viewer } from '../../access/viewer';
import { abridge, incidentsOf } from '../../analysis/incidents/fleet-incidents';
import { overviewOf } from '../../analysis/overview/overview';
import type { FleetView } from '../../analysis/view/fleet-view';
import { Cluster } from '../../api/cluster';
import { Incident } from '../../api/incident';
import { AtQuery, listOf, PageQuery } from '../../api/list';
import { Overview, Verdict } from '../../api/overview';
import { notFound } from '../../http/errors';
import { pageOf } from '../../http/paging';
import { get } from '../route';

const ListQuery = PageQuery.extend(AtQuery.shape);

function overview(view: FleetView, viewer: Viewer): Overview {
  const whole = overviewOf(view, view.at ? Date.parse(view.at) : Date.now());
  return markUnchecked(whole, viewer.unchecked);
}

export const fleetRoutes = (views: Views) => [
  get('/api/v1/overview', {
    summary: 'The verdict, and the first rows of all that needs attention',
    query: AtQuery,
    response: Overview,
    version: views.version,
    handle: async ({ viewer, query }) => overview(await views.open(viewer, query.at), viewer),
  }),
  get('/api/v1/verdict', {
    summary: "The fleet's state in one sentence",
    query: AtQuery,
    response: Verdict,
    version: views.version,
    handle: async ({ viewer, query }) => overview(await views.open(viewer, query.at), viewer).verdict,
  }),
  get('/api/v1/clusters', {
    summary: 'Each cluster, with its connection and what is covered',
    query: ListQuery,
    response: listOf(Cluster),
    version: views.version,
    handle: async ({ viewer, query }) => pageOf((await views.open(viewer, query.at)).clusters(), query),
  }),
  get('/api/v1/incidents', {
    summary: 'One incident for each root cause, worst first',
    query: ListQuery.extend({ cluster: z.string().optional() }),
    response: listOf(Incident),
    version: views.version,
    handle: async ({ viewer, query }) => {
      const { cluster } = query;
      const all = incidentsOf(await views.open(viewer, query.at));
      const page = pageOf(cluster ? all.filter(({ clusters }) => clusters.includes(cluster)) : all, query);
      return { ...page, items: page.items.map((incident) => abridge(incident)) };
    },
  }),
  get('/api/v1/incidents/{id}', {
    summary: 'One open incident, with all that it holds up',
    params: z.object({ id: z.string() }),
    query: AtQuery,
    response: Incident,
    version: views.version,
    handle: async ({ viewer, params, query }) => {
      const incident = incidentsOf(await views.open(viewer, query.at)).find(({ id }) => id === params.id);
      if (!incident) throw notFound('An open incident of that id');
      return incident;
    },
  }),
];
