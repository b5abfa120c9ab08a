import { expect, onTestFinished, test } from 'vitest';
import { storesOf } from '../../e2e/support/stores';
import { ANONYMOUS, type Caller } from '../access/caller';
import { ALL_PERMISSIONS, ALLOWED } from '../access/viewer';
import type { SharedStatus } from '../api/share';
import { temporaryStorage } from '../db/temporary-storage';
import type { Shares } from './shares';

const PIPELINE: Caller = { identity: { user: 'ci', groups: [] }, token: { name: 'ci', scopes: [], clusters: null } };

const verdict = { level: 'empty', sentence: '' };
const lists = { clusters: [], incidents: [], objects: [], timeline: [] };
const PAGE: object = {
  title: '',
  note: null,
  mode: 'frozen',
  at: '',
  expiresAt: '',
  verdict,
  counts: {},
  total: 0,
  ...lists,
};

test('a frozen link made while sign-in was off is gone once it is on, whoever made it', async () => {
  const { db, close } = await temporaryStorage();
  onTestFinished(close);
  const sharesWith = (signInIsOn: boolean) => storesOf(db, { signInIsOn }).shares;
  const [off, on] = [sharesWith(false), sharesWith(true)];
  const worksWith = async (madeWith: Shares, caller: Caller) => {
    const maker = { ...ALL_PERMISSIONS, name: 'maker', caller, may: async () => ALLOWED, impersonate: null };
    const link = madeWith.draft(
      { scope: {}, title: '', members: [] },
      { scope: {}, mode: 'frozen', messages: false },
      caller,
    );
    const { token } = await madeWith.create(maker, link, PAGE as SharedStatus);
    return [(await off.find(token)) !== null, (await on.find(token)) !== null];
  };
  expect(await worksWith(off, ANONYMOUS)).toEqual([true, false]);
  expect(await worksWith(off, PIPELINE)).toEqual([true, false]);
  expect(await worksWith(on, PIPELINE)).toEqual([true, true]);
});
