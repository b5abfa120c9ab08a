import { BlockList, isIP } from 'node:net';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** A range such as `10.0.0.0/8`, or one address; null if it is neither. */
export function parseRange(range: string): { address: string; prefix: number } | null {
  const [, address = '', prefix] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(range) ?? [];
  if (isIP(address) === 0) return null;
  const bits = isIP(address) === 4 ? 32 : 128;
  return Number(prefix ?? bits) <= bits ? { address, prefix: Number(prefix ?? bits) } : null;
}

/** An IPv4 range also holds its addresses in the form `::ffff:10.0.0.1`, as a dual-stack socket reports them. */
export function inRanges(ranges: readonly string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const range of ranges.map(parseRange)) {
    if (range) list.addSubnet(range.address, range.prefix, familyOf(range.address));
  }
  return (address) => isIP(address) !== 0 && list.check(address, familyOf(address));
}

const unbracketed = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');
const inLoopbackRange = inRanges(['127.0.0.0/8', '::1']);

export const isAddress = (host: string): boolean => isIP(unbracketed(host)) !== 0;

export const isLoopback = (host: string): boolean =>
  host.toLowerCase() === 'localhost' || inLoopbackRange(unbracketed(host));
