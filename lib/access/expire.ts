import type { Db } from '../db/storage';

/** Whoever can sign in can be refused without end, and on SQLite those rows would push history out of its size. */
export const KEPT_REFUSALS = 2000;

async function trimRefusals({ auditEntry }: Db): Promise<void> {
  const having = { who: { _count: { gt: KEPT_REFUSALS } } };
  for (const { who } of await auditEntry.groupBy({ by: ['who'], where: { outcome: 'refused' }, having })) {
    const where = { who, outcome: 'refused' };
    const surplus = await auditEntry.findFirst({ where, orderBy: { id: 'desc' }, skip: KEPT_REFUSALS });
    if (surplus) await auditEntry.deleteMany({ where: { ...where, id: { lte: surplus.id } } });
  }
}

/** Only tidies up: each lookup checks expiry for itself. */
export async function deleteExpired(db: Db, auditRetentionMs: number, now: number): Promise<void> {
  const expired = { where: { expiresAt: { lte: now } } };
  await db.session.deleteMany(expired);
  await db.apiToken.deleteMany(expired);
  await db.share.deleteMany(expired);
  await db.auditEntry.deleteMany({ where: { at: { lt: now - auditRetentionMs } } });
  await trimRefusals(db);
}
