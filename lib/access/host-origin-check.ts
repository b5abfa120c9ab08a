import { HttpError } from '../http/errors';
import type { Incoming } from '../http/messages';
import { isAddress, isLoopback } from './ip-addresses';
import { hasDotSegment, isProbe, isStatusLink } from './public-paths';

const MAX_URL_LENGTH = 8192;

export interface HostOriginOptions {
  host: string;
  publicUrl: string | undefined;
  allowedHost: readonly string[];
}

/** The name in a Host header, without its port; null if the header is not a host. */
const hostnameOf = (header: string): string | null =>
  /^(\[[\da-f:.]+\]|[\w.-]+?)\.?(?::\d{1,5})?$/.exec(header)?.[1] ?? null;

export const foreignHost = (): HttpError =>
  new HttpError(
    403,
    'foreign-host',
    'Headway does not answer to this host name. If it should, give it as --public-url or --allowed-host.',
  );

export const isRead = ({ method }: Incoming): boolean => method === 'GET' || method === 'HEAD';

/** Refuses what another site made a browser send: by a name that it pointed here (Host), or from its page (Origin). */
export function hostOriginCheck({ host, publicUrl, allowedHost }: HostOriginOptions): (request: Incoming) => void {
  const publicName = publicUrl && new URL(publicUrl).hostname;
  const extraNames = allowedHost.map((name) => name.toLowerCase());
  const names = new Set([host.toLowerCase(), publicName, ...extraNames]);
  // An address, unlike a name, cannot be pointed here by someone else.
  const takesAddresses = !isLoopback(host);
  const isOurs = (name: string): boolean => isLoopback(name) || names.has(name) || (takesAddresses && isAddress(name));

  function isOurOrigin(origin: string, header: string, name: string): boolean {
    if (origin === publicUrl) return true;
    if (name === publicName && !isLoopback(name)) return false;
    return origin === `http://${header}` || (origin === `https://${header}` && extraNames.includes(name));
  }

  return (request) => {
    const { url, headers } = request;
    if (url.pathname.length + url.search.length > MAX_URL_LENGTH) {
      throw new HttpError(413, 'url-too-long', `The path and query are longer than ${MAX_URL_LENGTH} characters.`);
    }
    if (hasDotSegment(url.pathname)) throw new HttpError(400, 'bad-target', 'The path holds an encoded dot segment.');
    if (isProbe(url.pathname)) return;
    const header = (headers.host ?? '').toLowerCase();
    const name = hostnameOf(header);
    if (name === null || !isOurs(name)) throw foreignHost();
    if (isRead(request) && isStatusLink(url.pathname)) return;
    const fromElsewhere =
      headers.origin === undefined
        ? !isRead(request) && ['cross-site', 'same-site'].includes(String(headers['sec-fetch-site']))
        : !isOurOrigin(headers.origin, header, name);
    if (fromElsewhere) {
      throw new HttpError(
        403,
        'foreign-origin',
        'The request came from a page of another origin. Behind a proxy, --public-url must be the address in the browser.',
      );
    }
  };
}
