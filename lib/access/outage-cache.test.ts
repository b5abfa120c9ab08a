import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import type { Db, Storage } from '../db/storage';
import { temporaryStorage } from '../db/temporary-storage';
import { HOUR } from '../formats/time';
import { AuditLog } from './audit-log';
import { Sessions } from './sessions';
import { Tokens } from './tokens';

const ONCALL = { user: 'oncall@example.com', groups: [] };
const AWAY = 'ECONNREFUSED';

let storage: Storage;
let away: boolean;
let db: Db;

beforeEach(async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  storage = await temporaryStorage();
  away = false;
  db = storage.db.$extends({
    query: { $allOperations: ({ args, query }) => (away ? Promise.reject(new Error(AWAY)) : query(args)) },
  }) as unknown as Db;
});

afterEach(async () => {
  vi.useRealTimers();
  await storage.close();
});

it('keeps a session for an hour of an outage, unless it has expired, ended or was never seen', async () => {
  const [sessions, brief] = [new Sessions(db, 12 * HOUR), new Sessions(db, 60_000)];
  const [kept, ended, unseen] = await Promise.all([1, 2, 3].map(() => sessions.start(ONCALL)));
  const expiring = await brief.start(ONCALL);
  for (const secret of [kept, ended, expiring]) await sessions.find(secret);
  await sessions.end(ended);

  away = true;
  vi.advanceTimersByTime(HOUR - 1);
  expect(await sessions.find(kept)).toEqual(ONCALL);
  expect(await sessions.find(expiring)).toBeNull();
  for (const secret of [ended, unseen]) await expect(sessions.find(secret)).rejects.toThrow(AWAY);
  vi.advanceTimersByTime(2);
  await expect(sessions.find(kept)).rejects.toThrow(AWAY);
});

it('keeps a token through an outage, unless it is known to be revoked', async () => {
  const [here, elsewhere] = [1, 2].map(() => new Tokens(db, new AuditLog(db, () => {}))) as [Tokens, Tokens];
  const make = async () => {
    const made = await here.create({ who: 'admin', owner: 'admin' }, ONCALL, { name: 'pipeline', scopes: [] });
    await here.callerOf(made.token);
    return made;
  };
  const [kept, revoked, refused] = [await make(), await make(), await make()];
  await here.revoke({ who: 'admin', owner: 'admin' }, revoked.id, undefined);
  await elsewhere.revoke({ who: 'admin', owner: 'admin' }, refused.id, undefined);
  expect(await here.callerOf(refused.token)).toBeNull();

  away = true;
  expect(await here.callerOf(kept.token)).toMatchObject({ identity: ONCALL });
  for (const { token } of [revoked, refused]) await expect(here.callerOf(token)).rejects.toThrow(AWAY);
});
