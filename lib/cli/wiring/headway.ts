import { isIPv6 } from 'node:net';
import { type Logger, pino } from 'pino';
import { unsafeSetting } from '../../access/unsafe-settings';
import { type Past, Views } from '../../access/views';
import type { Warning } from '../../api/cluster';
import { UserError } from '../../errors/user-error';
import { Fleet } from '../../fleet/fleet';
import { Topics } from '../../fleet/topics';
import { openApiRoute } from '../../server/openapi';
import type { Pages } from '../../server/pages';
import type { Route } from '../../server/route';
import { Router } from '../../server/router';
import { fleetRoutes } from '../../server/routes/fleet';
import { graphRoutes } from '../../server/routes/graph';
import { resourceRoutes } from '../../server/routes/resources';
import { systemRoutes } from '../../server/routes/system';
import { listen, serve } from '../../server/server';
import { ROOT, VERSION } from '../installation';
import type { Settings } from '../settings/all';
import { wireAccess } from './access';
import { wireActions } from './actions';
import { wireCollectors } from './collectors';
import type { Core } from './core';
import { wireDeletion } from './deletion';
import { wireEvidence } from './evidence';
import { wireHistory, wireWarningEvents } from './history';
import { wireLag } from './lag';
import { wireMetrics } from './metrics';
import { wireShare } from './share';
import { wireStorage } from './storage';
import { wireStream } from './stream';

export interface StartOptions extends Partial<Pick<Core, 'lookup' | 'collectorTimings'>> {
  pages: Pages;
  demo?: boolean;
  log?: Logger;
}

export interface Headway {
  /** The address that it listens on. */
  url: string;
  fleet: Fleet;
  routes: Route[];
  notices(): Warning[];
  /** Ends the streams, stores what is pending and frees the port. */
  stop(): Promise<void>;
}

/** The one place where the parts meet. Each is given all that was started before it. */
export async function startHeadway(settings: Settings, options: StartOptions): Promise<Headway> {
  const unsafe = unsafeSetting(settings);
  if (unsafe) throw new UserError(unsafe);
  const log = options.log ?? pino({ level: settings.logLevel, base: null }, pino.destination({ dest: 2, sync: true }));
  const { server, port } = await listen(settings.host, settings.port);
  const url = `http://${isIPv6(settings.host) ? `[${settings.host}]` : settings.host}:${port}`;
  const stops: (() => void | Promise<void>)[] = [];
  const noticeSources: (() => Warning[])[] = [];
  const notices = (): Warning[] => noticeSources.flatMap((source) => source());
  const fleet = new Fleet(log);
  const core: Core = {
    settings,
    log,
    fleet,
    topics: new Topics(),
    port,
    url: settings.publicUrl ?? url,
    root: ROOT,
    dev: options.pages.dev,
    lookup: options.lookup,
    collectorTimings: options.collectorTimings,
    notices,
    addNotices: (source) => noticeSources.push(source),
    onStop: (each) => stops.push(each),
  };
  const stop = async (): Promise<void> => {
    server.close();
    fleet.stop();
    for (const each of stops.splice(0).reverse()) {
      await Promise.resolve()
        .then(each)
        .catch((error: unknown) => log.error({ err: error }, 'a part did not stop cleanly'));
    }
    server.closeAllConnections();
  };

  const meta = () => ({
    version: VERSION,
    demo: options.demo ?? false,
    readOnly: settings.readOnly,
    git: settings.git.length > 0,
    notices: notices(),
  });
  try {
    const { routes, gate } = await wireParts(core, systemRoutes(meta));
    await serve(server, new Router(routes, gate, log), gate, options.pages);
    return { url, fleet, routes, notices, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function wireParts(core: Core, first: Route[]) {
  const routes = [...first];
  const add = async <P extends object, A extends object>(
    parts: P,
    wire: (parts: P) => A | Promise<A>,
  ): Promise<P & A> => {
    const added: A & { routes?: Route[] } = await wire(parts);
    routes.push(...(added.routes ?? []));
    return { ...parts, ...added };
  };

  const views: Views = new Views(core.fleet.view, (): Past => remembering.history);
  routes.push(...fleetRoutes(views), ...graphRoutes(views), ...resourceRoutes(views));
  const stored = await add({ ...core, views }, wireStorage);
  // History restores the last known state, and lag must see every revision, so both come before the collectors.
  const remembering = await add(stored, wireHistory);
  const measuring = await add(remembering, wireLag);
  const collecting = await add(measuring, wireCollectors);
  const guarded = await add(collecting, wireAccess);
  const explaining = await add(guarded, wireEvidence);
  const sweeping = await add(explaining, wireDeletion);
  await add(sweeping, wireWarningEvents);
  const acting = await add(sweeping, wireActions);
  const sharing = await add(acting, wireShare);
  const streaming = await add(sharing, wireStream);
  await add(streaming, wireMetrics);
  routes.push(openApiRoute(routes, VERSION));
  return { routes, gate: guarded.gate };
}
