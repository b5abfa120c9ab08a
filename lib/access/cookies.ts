import { parse, serialize } from 'hono/utils/cookie';
import type { Incoming } from '../http/messages';

/** Browsers keep no cookie for longer, and Hono refuses to write one. */
const MAX_AGE_SECONDS = 400 * 86_400;

/** Over https, names carry the `__Host-` prefix, so that a sibling subdomain cannot plant a cookie. */
export class Cookies {
  private readonly secure: boolean;
  private readonly prefix: string;

  constructor(siteUrl: string) {
    this.secure = siteUrl.startsWith('https:');
    this.prefix = this.secure ? '__Host-headway-' : 'headway-';
  }

  read({ headers }: Incoming, name: string): string | undefined {
    return parse(headers.cookie ?? '')[this.prefix + name];
  }

  /** The names that begin so, oldest first, as browsers send them. */
  names({ headers }: Incoming, start: string): string[] {
    const names = Object.keys(parse(headers.cookie ?? '')).filter((name) => /^[\w-]+$/.test(name));
    return names.flatMap((name) => (name.startsWith(this.prefix + start) ? name.slice(this.prefix.length) : []));
  }

  /** The value of a Set-Cookie header. */
  set(name: string, value: string, seconds: number): string {
    const maxAge = Math.min(seconds, MAX_AGE_SECONDS);
    return serialize(this.prefix + name, value, {
      maxAge,
      httpOnly: true,
      sameSite: 'Lax',
      secure: this.secure,
      path: '/',
    });
  }

  clear(name: string): string {
    return this.set(name, '', 0);
  }
}
