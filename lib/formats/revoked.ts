import { plural } from './plural';

export const describeRevoked = (user: string, counts: Record<'sessions' | 'tokens' | 'links', number>): string =>
  `Revoked ${plural(counts.sessions, 'session')}, ${plural(counts.tokens, 'token')} and ${plural(counts.links, 'link')} of ${user}.`;
