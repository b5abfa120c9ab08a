import type { Views } from '../../access/views';
import type { Storage } from '../../db/storage';
import type { Sweeps } from '../../fleet/sweep/sweeps';
import { Reply } from '../../http/messages';
import { type Route, route } from '../../server/route';
import type { Streams } from '../../server/stream';
import { VERSION } from '../installation';
import type { Core } from './core';

interface Parts extends Core {
  views: Views;
  storage: Storage;
  sweeps: Sweeps;
  streams: Streams;
}

export function wireMetrics({ url, views, storage, sweeps, streams, notices }: Parts): {
  routes: Route[];
} {
  const metrics = route({
    method: 'GET',
    path: '/metrics',
    summary: 'Prometheus metrics of what the caller may see',
    produces: 'text/plain',
    async handle({ viewer }) {
      const { scrape, CONTENT_TYPE } = await import('../../metrics/scrape');
      const vitals = {
        version: VERSION,
        url,
        notices: notices(),
        coverage: sweeps.coverage(),
        isWriter: storage.leadership.isWriter(),
        streams: streams.size,
      };
      return new Reply(200, { 'content-type': CONTENT_TYPE }, await scrape(views.live(viewer), vitals, Date.now()));
    },
  });
  return { routes: [metrics] };
}
