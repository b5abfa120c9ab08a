import { join } from 'node:path';
import type { Warning } from '../api/cluster';
import { UserError } from '../errors/user-error';
import { formatDuration } from '../formats/duration';
import { MINUTE } from '../formats/time';
import type { Mirror } from './mirror';
import { type GitLocation, parseLocation } from './parse-location';

const OUTDATED_CLONE_MS = 15 * MINUTE;

export const mirrorsFolder = (dataDir: string): string => join(dataDir, 'git');

/** The values of `--git`, each repository once. */
export function locationsOf(values: string[]): GitLocation[] {
  const locations = new Map<string, GitLocation>();
  for (const value of values) {
    const location = parseLocation(value);
    if (typeof location === 'string') throw new UserError(`--git: ${location}`);
    const { repository, place } = location;
    if ((locations.get(repository)?.place ?? place) !== place) {
      throw new UserError(`--git: ${repository} is given twice; one value covers all of its spellings`);
    }
    locations.set(repository, location);
  }
  return [...locations.values()];
}

/** Every viewer sees a notice, so it names no repository; the revisions page and the log do. */
export function gitNotices(
  mirrors: Mirror[],
  used: (repository: string) => boolean | null,
  now = Date.now(),
): Warning[] {
  const notices: Warning[] = [];
  if (mirrors.some(({ problem }) => problem)) {
    const summary =
      'A repository given with --git cannot be read, so commit counts are stale or unknown. The revisions page says why.';
    notices.push({ code: 'git-unreadable', summary });
  }
  const age = Math.max(...mirrors.map(({ authoritative, readAt }) => (authoritative ? 0 : now - (readAt ?? now))));
  if (age > OUTDATED_CLONE_MS) {
    const summary = `A clone given with --git was last fetched ${formatDuration(age / 1000)} ago, so a newer commit is known only once a cluster has it.`;
    notices.push({ code: 'git-outdated', summary });
  }
  const unused = mirrors.findIndex(({ location }) => used(location.repository) === false);
  if (unused >= 0) {
    const which = mirrors.length > 1 ? `Value ${unused + 1} of --git` : 'The value of --git';
    notices.push({ code: 'git-unused', summary: `${which} matches no GitRepository's spec.url, so it has no effect.` });
  }
  return notices;
}
