import type { Views } from '../../access/filtered-fleet-views';
import { coversOf } from '../../analysis/view/covers';
import { CommitParams, CommitProgress, CommitQuery } from '../../api/commit';
import { covered } from '../../api/covers';
import { UserError } from '../../errors/user-error';
import { badParameter } from '../../http/errors';
import type { Revisions } from '../../revisions/revisions';
import { get } from '../route';

const OBJECTS_IN_ALL = 1000;

export const commitRoutes = (views: Views, revisions: Revisions, version: () => number) => [
  get('/api/v1/commits/{sha}', {
    summary: 'Where a commit is: fetched, blocked, failed or applied, on each cluster',
    params: CommitParams,
    query: CommitQuery,
    response: covered(CommitProgress),
    // Some of a commit's waits end with time alone.
    version: () => version() * 1000 + (Math.floor(Date.now() / 1000) % 1000),
    async handle({ params, query, viewer }) {
      const view = views.live(viewer);
      const progress = await revisions.progress(view, params.sha).catch((error: unknown) => {
        throw error instanceof UserError ? badParameter('sha', error.message) : error;
      });
      const limit = query.limit ?? Math.ceil(OBJECTS_IN_ALL / progress.clusters.length);
      return {
        ...progress,
        covers: coversOf(view),
        clusters: progress.clusters.map((each) => ({ ...each, objects: each.objects.slice(0, limit) })),
      };
    },
  }),
];
