import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expandHome } from '../files/text-file';
import { repositoryKey } from '../flux/repository-url';

/** One value of `--git`. */
export interface GitLocation {
  /** The key of the sources that it stands for. */
  repository: string;
  sourceUrl: string;
  /** A URL to mirror, or the absolute path of a repository to read in place. */
  place: string;
  local: boolean;
}

const REMOTE = /^(?:(?:https?|ssh|git):\/\/[^\s/-]|(?:[\w.][\w.-]*@)?\w[\w.-]+:(?!:|\/\/))\S*$/i;

/** Reads `SOURCE_URL[=PATH_OR_URL]`, or says what is wrong with it. The text is never quoted: it may hold a token. */
export function parseLocation(value: string): GitLocation | string {
  // A password may hold `=`, so the search begins after the URL's credentials.
  const credentials = /^\w+:\/\/[^/]*@/.exec(value)?.[0].length ?? 0;
  const cut = value.indexOf('=', credentials);
  const sourceUrl = (cut < 0 ? value : value.slice(0, cut)).trim();
  const place = cut < 0 ? sourceUrl : value.slice(cut + 1).trim();
  if (!REMOTE.test(sourceUrl) && !sourceUrl.startsWith('file://')) {
    return "expected a GitRepository's spec.url, such as https://github.com/example/infra, then =PATH if it is read from a folder";
  }
  if (place === '') return 'expected a path or URL after =';
  const repository = repositoryKey(sourceUrl);
  if (REMOTE.test(place)) return { repository, sourceUrl, place, local: false };
  if (place.startsWith('file:///')) return { repository, sourceUrl, place: fileURLToPath(place), local: true };
  if (/^[a-z][\w+.-]*:(\/\/|:)/i.test(place)) return 'expected a path, or an https, http, ssh or git URL, after =';
  return { repository, sourceUrl, place: resolve(expandHome(place)), local: true };
}
