import type { Views } from '../../access/views';
import { UserError } from '../../errors/user-error';
import type { Sweeps } from '../../fleet/sweep/sweeps';
import type { History } from '../../history/history';
import { badParameter } from '../../http/errors';
import type { Revisions } from '../../revisions/revisions';
import type { Route } from '../../server/route';
import { shareRoutes } from '../../server/routes/shares';
import { statusLinkRoutes } from '../../server/routes/status-links';
import { StatusPages } from '../../share/status-pages';
import type { Access } from './access';
import type { Core } from './core';

type Parts = Core & Omit<Access, 'routes'> & { views: Views; history: History; lag: Revisions; sweeps: Sweeps };

export function wireShare(parts: Parts): { routes: Route[] } {
  const { views, history, lag, settings } = parts;
  const pages = new StatusPages({
    view: (viewer) => views.live(viewer),
    history,
    sweeps: () => parts.sweeps.coverage(),
    progress: (view, sha) =>
      lag.progress(view, sha).catch((error: unknown) => {
        throw error instanceof UserError ? badParameter('scope.commit', error.message) : error;
      }),
  });
  const routes = [
    ...shareRoutes({ ...parts, pages, publicUrl: settings.publicUrl }),
    ...statusLinkRoutes({ ...parts, pages }),
  ];
  return { routes };
}
