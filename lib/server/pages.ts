import { readFileSync } from 'node:fs';
import type { IncomingMessage, Server, ServerResponse } from 'node:http';
import { join } from 'node:path';
import { BRIDGE, type Bridge } from '../api/bridge';

export type PageHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

export interface Pages {
  /** Pages reload on change, which needs a looser content security policy. */
  dev: boolean;
  start(server: Server, bridge: Bridge): Promise<PageHandler>;
}

/** As Next's own standalone server does. To read next.config.ts, it would load its compiler. */
function adoptBuiltConfig(dir: string): void {
  const { config } = JSON.parse(readFileSync(join(dir, '.next/required-server-files.json'), 'utf8'));
  process.env.__NEXT_PRIVATE_STANDALONE_CONFIG = JSON.stringify(config);
}

/** Next prints how long it took to read its config, `quiet` or not. */
async function quietly(work: () => Promise<void>): Promise<void> {
  const { log } = console;
  console.log = () => {};
  await work().finally(() => {
    console.log = log;
  });
}

export function nextPages(dir: string, dev: boolean): Pages {
  return {
    dev,
    async start(httpServer, bridge) {
      Object.assign(globalThis, { [BRIDGE]: bridge });
      Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: '1', NODE_ENV: dev ? 'development' : 'production' });
      if (!dev) adoptBuiltConfig(dir);
      const { default: next } = await import('next');
      const app = next({ dev, dir, httpServer, quiet: !dev });
      await (dev ? app.prepare() : quietly(() => app.prepare()));
      return app.getRequestHandler();
    },
  };
}
