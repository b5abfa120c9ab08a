import { expect, it, onTestFinished } from 'vitest';
import { temporaryStorage } from '../db/temporary-storage';
import { HttpError } from '../http/errors';
import { AuditLog } from './audit-log';
import { FailedSignIns } from './failed-sign-ins';

it('records a repeated failure once, and no more than 30 of a flood', async () => {
  const storage = await temporaryStorage();
  onTestFinished(() => storage.close());
  const failures = new FailedSignIns(new AuditLog(storage.db, () => {}));
  const refusal = new HttpError(401, 'bad-token', 'Unknown token.');
  for (const _ of [1, 2, 3]) await failures.record({ peer: '192.0.2.1' }, refusal);
  expect(await storage.db.auditEntry.findMany()).toMatchObject([
    { who: 'unknown (192.0.2.1)', what: 'sign-in', outcome: 'refused', detail: 'Unknown token.' },
  ]);
  for (let i = 2; i < 200; i++) await failures.record({ peer: `192.0.2.${i}` }, refusal);
  expect(await storage.db.auditEntry.count()).toBe(30);
});
