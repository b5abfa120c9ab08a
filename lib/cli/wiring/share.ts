import { HttpError } from '../../server/http';
import type { Route } from '../../server/route';
import { shareRoutes } from '../../server/routes/shares';
import { statusLinkRoutes } from '../../server/routes/status-links';
import type { Views } from '../../server/views';
import { StatusPages } from '../../share/status-pages';
import type { Access } from './access';
import type { Core } from './core';

export function wireShare(parts: Core & Omit<Access, 'routes'> & { views: Views }): { routes: Route[] } {
  const { views, settings } = parts;
  const pages = new StatusPages({
    view: (viewer) => views.live(viewer),
    changes: async () => null,
    commitFocus: () => Promise.reject(new HttpError(501, 'not-implemented', 'Commits cannot be shared yet.')),
  });
  return {
    routes: [
      ...shareRoutes({ ...parts, pages, publicUrl: settings.publicUrl }),
      ...statusLinkRoutes({ ...parts, pages }),
    ],
  };
}
