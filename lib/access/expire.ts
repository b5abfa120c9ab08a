import type { Db } from '../db/storage';

/** Only tidies up: each lookup checks expiry for itself. */
export async function deleteExpired(db: Db, auditRetentionMs: number, now: number): Promise<void> {
  const expired = { where: { expiresAt: { lte: now } } };
  await db.session.deleteMany(expired);
  await db.apiToken.deleteMany(expired);
  await db.share.deleteMany(expired);
  await db.auditEntry.deleteMany({ where: { at: { lt: now - auditRetentionMs } } });
}
