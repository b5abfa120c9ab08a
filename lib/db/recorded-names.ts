import type { Db } from './storage';

/** The clusters or kinds of which history or the audit holds anything. */
export async function recordedNames(db: Db, column: 'cluster' | 'kind'): Promise<string[]> {
  const subjects = await db.historySubject.groupBy({ by: [column] });
  // A refused request names whatever its sender wrote.
  const audited = await db.auditEntry.groupBy({ by: [column], where: { outcome: { not: 'refused' } } });
  return [...subjects, ...audited].flatMap((row) => row[column] ?? []);
}
