import type { Db } from '../db/storage';

/** Whoever can sign in can be refused without end, and on SQLite those rows would push history out of its size. */
export const KEPT_REFUSALS = 2000;
const STORED_WITHIN_MS = 600_000;

async function trimRefusals({ auditEntry }: Db): Promise<void> {
  const refused = { outcome: 'refused' };
  const having = { id: { _count: { gt: KEPT_REFUSALS } } };
  const senders = [
    ...(await auditEntry.groupBy({ by: ['owner'], where: { ...refused, owner: { not: null } }, having })),
    ...(await auditEntry.groupBy({ by: ['owner', 'who'], where: { ...refused, owner: null }, having })),
  ];
  for (const sender of senders) {
    const where = { ...sender, ...refused };
    const surplus = await auditEntry.findFirst({ where, orderBy: { id: 'desc' }, skip: KEPT_REFUSALS });
    if (surplus) await auditEntry.deleteMany({ where: { ...where, id: { lte: surplus.id } } });
  }
}

/** An action is audited before it is stored, and the database may have failed between the two. */
async function concludeUnstored({ auditEntry, actionRun }: Db, now: number): Promise<void> {
  const where = { outcome: 'started', at: { lt: now - STORED_WITHIN_MS } };
  for (const { subject } of await auditEntry.groupBy({ by: ['subject'], where })) {
    if (subject === null || (await actionRun.count({ where: { id: subject } })) > 0) continue;
    const data = { outcome: 'refused', detail: 'It could not be stored.' };
    await auditEntry.updateMany({ where: { ...where, subject }, data });
  }
}

/** Only frees space: each lookup checks expiry for itself. */
export async function deleteExpired(db: Db, auditRetentionMs: number, now: number): Promise<void> {
  const expired = { where: { expiresAt: { lte: now } } };
  await db.session.deleteMany(expired);
  await db.apiToken.deleteMany(expired);
  await db.share.deleteMany(expired);
  await db.auditEntry.deleteMany({ where: { at: { lt: now - auditRetentionMs } } });
  await concludeUnstored(db, now);
  await trimRefusals(db);
}
