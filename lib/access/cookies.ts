import type { Incoming } from '../http/messages';

/** Over https they carry the `__Host-` prefix, so that a sibling subdomain cannot plant one. */
export class Cookies {
  private readonly secure: boolean;

  constructor(siteUrl: string) {
    this.secure = siteUrl.startsWith('https:');
  }

  read({ headers }: Incoming, name: string): string | undefined {
    const start = `${this.fullName(name)}=`;
    const pairs = (headers.cookie ?? '').split(';').map((pair) => pair.trim());
    return pairs.find((pair) => pair.startsWith(start))?.slice(start.length);
  }

  /** The names that begin so, oldest first, as browsers send them. */
  names({ headers }: Incoming, start: string): string[] {
    const all = (headers.cookie ?? '').split(';').map((pair) => /^\s*([\w-]+)=/.exec(pair)?.[1] ?? '');
    return all
      .filter((name) => name.startsWith(this.fullName(start)))
      .map((name) => name.slice(this.fullName('').length));
  }

  /** The value of a Set-Cookie header. */
  set(name: string, value: string, seconds: number): string {
    const attributes = `Path=/; Max-Age=${Math.floor(seconds)}; HttpOnly; SameSite=Lax${this.secure ? '; Secure' : ''}`;
    return `${this.fullName(name)}=${value}; ${attributes}`;
  }

  clear(name: string): string {
    return this.set(name, '', 0);
  }

  private fullName(name: string): string {
    return `${this.secure ? '__Host-' : ''}headway-${name}`;
  }
}
