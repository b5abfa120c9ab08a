import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { BRIDGE, type Bridge } from '../api/page-bridge';

type PageHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export interface Pages {
  /** Pages reload on change, which needs a looser content security policy. */
  dev: boolean;
  start(server: Server, bridge: Bridge): Promise<PageHandler>;
}

export function nextPages(dir: string, dev: boolean): Pages {
  return {
    dev,
    async start(httpServer, bridge) {
      Object.assign(globalThis, { [BRIDGE]: bridge });
      Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: dev ? 'development' : 'production' });
      const { default: next } = await import('next');
      const app = next({ dev, dir, httpServer, quiet: !dev });
      await app.prepare();
      return app.getRequestHandler();
    },
  };
}
