import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { storesOf } from '../../e2e/support/stores';
import type { Storage } from '../db/storage';
import { temporaryStorage } from '../db/temporary-storage';
import { DAY } from '../formats/time';

const SRE = { user: 'oncall@example.com', groups: ['sre'] };
const REQUEST = { name: 'pipeline', scopes: [], expiresIn: '300d' };

let storage: Storage;
beforeEach(async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  storage = await temporaryStorage();
});
afterEach(async () => {
  vi.useRealTimers();
  await storage.close();
});

test("a token has the groups of its maker's latest sign-in, and none once that is too long ago", async () => {
  const { tokens, sessions } = storesOf(storage.db, { groupsMs: 30 * DAY });
  const { token } = await tokens.create({ who: SRE.user, owner: SRE.user }, SRE, REQUEST);
  const groups = async () => (await tokens.callerOf(token))?.identity?.groups;
  vi.advanceTimersByTime(29 * DAY);
  expect(await groups()).toEqual(['sre']);
  vi.advanceTimersByTime(DAY);
  expect(await tokens.callerOf(token)).toMatchObject({ identity: { groups: [] }, lapsedGroups: ['sre'] });
  await sessions.start({ ...SRE, groups: ['dev'] });
  expect(await groups()).toEqual(['dev']);
  vi.advanceTimersByTime(30 * DAY);
  expect(await groups()).toEqual([]);
});

test('a token from the command line keeps the groups that it was given', async () => {
  const { tokens, sessions } = storesOf(storage.db, { groupsMs: 30 * DAY });
  const { token } = await tokens.create({ who: 'command line', owner: null }, SRE, REQUEST);
  await sessions.start({ ...SRE, groups: ['admins'] });
  vi.advanceTimersByTime(200 * DAY);
  expect((await tokens.callerOf(token))?.identity).toEqual(SRE);
});
