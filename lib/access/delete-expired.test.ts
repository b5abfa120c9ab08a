import { expect, it, onTestFinished } from 'vitest';
import { temporaryStorage } from '../db/temporary-storage';
import { deleteExpired, KEPT_REFUSALS } from './delete-expired';

it("trims one user's flood of refusals, and leaves what they did and what others were refused", async () => {
  const { db, close } = await temporaryStorage();
  onTestFinished(close);
  const row = (owner: string, outcome: string, at = 0) => ({
    owner,
    who: `${owner} (token ${at})`,
    outcome,
    at,
    what: 'reconcile',
    words: '',
  });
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

it('ends the audit of an action that was never stored, and not of one that runs', async () => {
  const { db, close } = await temporaryStorage();
  onTestFinished(close);
  const row = (subject: string) => ({ subject, who: 'dev', outcome: 'started', at: 0, what: 'rollout', words: '' });
  await db.auditEntry.createMany({ data: [row('lost'), row('running')] });
  await db.actionRun.create({ data: { id: 'running', liveKey: 'key', startedAt: 0, run: '{}' } });

  await deleteExpired(db, 1e9, 3_600_000);
  const rows = await db.auditEntry.findMany({ orderBy: { id: 'asc' } });
  expect(rows.map(({ outcome }) => outcome)).toEqual(['refused', 'started']);
});
