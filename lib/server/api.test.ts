import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { pino } from 'pino';
import { expect, it } from 'vitest';
import { z } from 'zod';
import type { Viewer } from '../access/viewer';
import type { Incoming } from '../http/messages';
import { createApi } from './api';
import { get } from './route';

function countingApi() {
  const state = { version: 1, reads: 0, failing: false };
  const counted = get('/api/v1/counted', {
    summary: '',
    response: z.number(),
    version: () => state.version,
    async handle() {
      const read = ++state.reads;
      await yieldToEventLoop();
      if (state.failing) throw new Error('The database is away.');
      return read;
    },
  });
  const gate = { viewer: async ({ peer }: Incoming) => ({ key: peer }) as Viewer };
  const api = createApi([counted], gate, pino({ level: 'silent' }), '0');
  const url = new URL('http://headway/api/v1/counted');
  const ask = async (peer = 'a') => {
    const response = await api.fetch(new Request(url), { request: { method: 'GET', url, headers: {}, peer } });
    return { status: response.status, body: await response.text() };
  };
  return { state, ask };
}

it('reads once for viewers with the same rights who ask together, and again after a change', async () => {
  const { state, ask } = countingApi();
  const answers = await Promise.all([ask(), ask(), ask('b')]);
  expect(answers.map((reply) => reply.body)).toEqual(['1', '1', '2']);
  expect((await ask()).body).toBe('1');
  state.version++;
  expect((await ask()).body).toBe('3');
});

it('does not keep a failure', async () => {
  const { state, ask } = countingApi();
  state.failing = true;
  expect((await ask()).status).toBe(500);
  state.failing = false;
  expect((await ask()).status).toBe(200);
});
