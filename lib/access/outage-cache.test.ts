import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { storesOf } from '../../e2e/support/stores';
import type { Db, Storage } from '../db/storage';
import { temporaryStorage } from '../db/temporary-storage';
import { HOUR } from '../formats/time';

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
  const [sessions, brief] = [storesOf(db, { sessionMs: 12 * HOUR }).sessions, storesOf(db).sessions];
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
  const [here, elsewhere] = [storesOf(db).tokens, storesOf(db).tokens];
  const make = async () => {
    const made = await here.create({ who: 'admin', owner: 'admin' }, ONCALL, { name: 'pipeline', scopes: [] });
    await here.callerOf(made.token);
    return made;
  };
  const [kept, revoked, refused] = [await make(), await make(), await make()];
  await here.revoke({ who: 'admin', owner: 'admin' }, revoked.id, undefined);
  await elsewhere.revoke({ who: 'admin', owner: 'admin' }, refused.id, undefined);
  await here.recent.dropRevoked();

  away = true;
  expect(await here.callerOf(kept.token)).toMatchObject({ identity: ONCALL });
  for (const { token } of [revoked, refused]) await expect(here.callerOf(token)).rejects.toThrow(AWAY);
});
