import type { Db } from '../db/storage';
import type { Identity } from './caller';
import { OutageCache } from './outage-cache';
import { hashSecret, looksLikeSecret, newSecret } from './random-secrets';

/** Looked up in the database each time, so that every replica knows of a sign-in, and of a sign-out, at once. */
export class Sessions {
  private readonly recent = new OutageCache<{ identity: string; expiresAt: number }>();

  constructor(
    private readonly db: Db,
    readonly lifetimeMs: number,
  ) {}

  /** Returns the secret for the cookie. */
  async start(identity: Identity): Promise<string> {
    const secret = newSecret();
    await this.db.session.create({
      data: { hash: hashSecret(secret), identity: JSON.stringify(identity), expiresAt: Date.now() + this.lifetimeMs },
    });
    return secret;
  }

  async find(secret: string | undefined): Promise<Identity | null> {
    if (!secret || !looksLikeSecret(secret)) return null;
    const hash = hashSecret(secret);
    const row = await this.recent.find(hash, () => this.db.session.findUnique({ where: { hash } }));
    return row && row.expiresAt > Date.now() ? JSON.parse(row.identity) : null;
  }

  async end(secret: string | undefined): Promise<void> {
    if (!secret) return;
    const hash = hashSecret(secret);
    await this.db.session.deleteMany({ where: { hash } }).finally(() => this.recent.forget(hash));
  }
}
