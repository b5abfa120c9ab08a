/** All that a status link needs. A gateway may let these through unsigned, so no identity is believed on them. */
const EXEMPT_PREFIXES = ['/s/', '/_next/static/'];

export const isExempt = (path: string): boolean => EXEMPT_PREFIXES.some((prefix) => path.startsWith(prefix));

/** A path as the most lenient gateway would read it, with its escapes decoded and its slashes merged. */
const normalise = (path: string): string =>
  `${path.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)))}/`
    .replace(/[/\\]+/g, '/')
    .toLowerCase();

export const mayPassAsExempt = (path: string): boolean => isExempt(normalise(path));

/** With `..%2F`, a gateway and Headway could disagree on where a path leads. */
export const hasDotSegment = (path: string): boolean => normalise(path).includes('/../');

export const isProbe = (path: string): boolean => path === '/healthz' || path === '/readyz';

export const isStatusLink = (path: string): boolean => path.startsWith('/s/');
