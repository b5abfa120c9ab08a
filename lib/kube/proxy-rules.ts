import { BlockList, isIP } from 'node:net';
import type { Environment } from './context-sources';

export const hostOf = (url: URL): string => url.hostname.replace(/^\[|\]$/g, '');

export function isLoopback(url: URL): boolean {
  const host = hostOf(url);
  return host === 'localhost' || host === '::1' || (isIP(host) === 4 && host.startsWith('127.'));
}

function inRange(host: string, range: string): boolean {
  const [network = '', bits] = range.split('/');
  const family = isIP(host) === 6 ? 'ipv6' : 'ipv4';
  const fits = /^\d+$/.test(bits ?? '') && Number(bits) <= (family === 'ipv6' ? 128 : 32);
  if (!fits || !isIP(host) || isIP(network) !== isIP(host)) return false;
  const ranges = new BlockList();
  ranges.addSubnet(network, Number(bits), family);
  return ranges.check(host, family);
}

function exempts(rule: string, server: URL): boolean {
  const host = hostOf(server);
  if (rule === '*' || rule === host) return true;
  if (rule.includes('/')) return inRange(host, rule);
  const [, name = '', port] = /^\*?\[?(.*?)\]?(?::(\d+))?$/s.exec(rule) ?? [];
  if (port && port !== (server.port || (server.protocol === 'https:' ? '443' : '80'))) return false;
  return name.startsWith('.') ? host.endsWith(name) : host === name || host.endsWith(`.${name}`);
}

/** HTTPS_PROXY, HTTP_PROXY and NO_PROXY by Go's rules, which are kubectl's. */
export function proxyFromEnvironment(server: URL, env: Environment): string | null {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const proxy = variable(server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const rules = variable('NO_PROXY')
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  if (!proxy || isLoopback(server) || rules.some((rule) => exempts(rule, server))) return null;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
