import { z } from 'zod';
import { Meta } from '../../api/meta';
import { publicRoute, type Route, route } from '../route';

const probe = (path: string, summary: string): Route =>
  publicRoute({
    method: 'GET',
    path,
    summary,
    response: z.object({ status: z.literal('ok') }),
    handle: () => ({ status: 'ok' as const }),
  });

export const systemRoutes = (meta: () => Omit<Meta, 'now'>): Route[] => [
  probe('/healthz', 'The process is alive'),
  probe('/readyz', "The server can answer, whatever the clusters' state"),
  route({
    method: 'GET',
    path: '/api/v1/meta',
    summary: "Headway's version, mode and own troubles",
    response: Meta,
    handle: () => ({ ...meta(), now: new Date().toISOString() }),
  }),
];
