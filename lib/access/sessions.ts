import type { Db } from '../db/storage';
import type { Accounts } from './accounts';
import type { Identity } from './caller';
import { type IsAwayForAll, OutageCache } from './outage-cache';
import { hashSecret, looksLikeSecret, newSecret } from './random-secrets';

/** Looked up in the database each time, so that every replica knows of a sign-in, and of a sign-out, at once. */
export class Sessions {
  readonly recent: OutageCache<{ identity: string; expiresAt: number }>;

  constructor(
    private readonly db: Db,
    readonly lifetimeMs: number,
    private readonly accounts: Pick<Accounts, 'confirm'>,
    isAwayForAll: IsAwayForAll,
    private readonly onEnded: () => void,
  ) {
    this.recent = new OutageCache(
      (hashes) => db.session.findMany({ where: { hash: { in: hashes } }, select: { hash: true } }),
      isAwayForAll,
    );
  }

  /** Returns the secret for the cookie. */
  async start(identity: Identity): Promise<string> {
    const secret = newSecret();
    const row = { hash: hashSecret(secret), owner: identity.user, identity: JSON.stringify(identity) };
    await this.db.session.create({ data: { ...row, expiresAt: Date.now() + this.lifetimeMs } });
    await this.accounts.confirm(identity);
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
    this.onEnded();
  }
}
