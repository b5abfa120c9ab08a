import type { Db } from '../db/storage';
import type { Identity } from './caller';
import { hashSecret, looksLikeSecret, newSecret } from './secret';

/** Kept in the database alone, so that every replica knows of a sign-in, and of a sign-out, at once. */
export class Sessions {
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
    const row = await this.db.session.findUnique({ where: { hash: hashSecret(secret) } });
    return row && row.expiresAt > Date.now() ? JSON.parse(row.identity) : null;
  }

  async end(secret: string | undefined): Promise<void> {
    if (secret) await this.db.session.deleteMany({ where: { hash: hashSecret(secret) } });
  }
}
