import { z } from 'zod';
import { option } from './setting';

const PORT = 'expected a port from 0 to 65535';

export const serverSettings = {
  host: option('address', 'Address to listen on (default: 127.0.0.1)', z.string().default('127.0.0.1')),
  port: option(
    'port',
    'Port to listen on; 0 for any free one (default: 3000)',
    z.string().regex(/^\d+$/, PORT).transform(Number).pipe(z.number().max(65_535, PORT)).default(3000),
  ),
  publicUrl: option(
    'url',
    'The URL at which people reach Headway, when a proxy stands in front',
    z
      .url({ protocol: /^https?$/, error: 'expected an http or https URL', abort: true })
      .refine((url) => new URL(url).pathname === '/', 'Headway needs a host of its own, so give no path')
      .transform((url) => new URL(url).origin)
      .optional(),
  ),
  logLevel: option(
    'level',
    'debug, info, warn, error or silent (default: info)',
    z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
  ),
};
