/** All that a status link needs. A gateway may let these through unsigned, so no identity is believed on them. */
const EXEMPT_PREFIXES = ['/s/', '/_next/static/'];

export const isExempt = (path: string): boolean => EXEMPT_PREFIXES.some((prefix) => path.startsWith(prefix));

export const isProbe = (path: string): boolean => path === '/healthz' || path === '/readyz';

export const isStatusLink = (path: string): boolean => path.startsWith('/s/');
