import { z } from 'zod';
import type { Warning } from '../../api/cluster';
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

/** These notices name contexts, files and the database's address in their own words. */
const DISCREETLY: Record<string, string> = {
  'context-missing': 'A cluster that Headway was told to watch is not in its kubeconfig.',
  'kubeconfig-invalid': 'The kubeconfig has changed and cannot be read, so the last good one stays in use.',
  'database-absent': 'The database cannot be used just now.',
};

const discreet = ({ code, summary }: Warning): Warning => ({ code, summary: DISCREETLY[code] ?? summary });

export const systemRoutes = (meta: () => Omit<Meta, 'now'>): Route[] => [
  probe('/healthz', 'The process is alive'),
  probe('/readyz', "The server can answer, whatever the clusters' state"),
  route({
    method: 'GET',
    path: '/api/v1/meta',
    summary: "Headway's version, mode and own troubles",
    response: Meta,
    handle({ viewer }) {
      const { notices, ...rest } = meta();
      return { ...rest, notices: viewer.seesAll ? notices : notices.map(discreet), now: new Date().toISOString() };
    },
  }),
];
