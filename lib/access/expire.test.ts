import { expect, it, onTestFinished } from 'vitest';
import { temporaryStorage } from '../db/temporary';
import { deleteExpired, KEPT_REFUSALS } from './expire';

it("trims one user's flood of refusals, and leaves what they did and what others were refused", async () => {
  const { db, close } = await temporaryStorage();
  onTestFinished(close);
  const row = (who: string, outcome: string, at = 0) => ({ who, outcome, at, what: 'reconcile', words: '' });
  const flood = Array.from({ length: KEPT_REFUSALS + 5 }, (_, at) => row('script', 'refused', at));
  await db.auditEntry.createMany({ data: [row('dev', 'refused'), row('script', 'succeeded'), ...flood] });

  await deleteExpired(db, 1000, 0);
  expect(await db.auditEntry.count()).toBe(KEPT_REFUSALS + 2);
  expect(await db.auditEntry.findMany({ orderBy: { id: 'asc' }, take: 3 })).toMatchObject([
    row('dev', 'refused'),
    row('script', 'succeeded'),
    row('script', 'refused', 5),
  ]);
});
