import { QueryClient, QueryObserver } from '@tanstack/react-query';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createRefresher } from './query-refresher';

const READ_MS = 200;

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A page that shows a counter, read from a server that takes READ_MS to answer. */
function watchCounter(lowPriority = false) {
  const server = { value: 0, reads: 0, failing: false };
  const client = new QueryClient();
  const observer = new QueryObserver(client, {
    queryKey: ['counter'],
    meta: { topics: ['fleet'], lowPriority },
    retry: false,
    queryFn: async () => {
      const { value, failing } = server;
      server.reads++;
      await new Promise((resolve) => setTimeout(resolve, READ_MS));
      if (failing) throw new Error('down');
      return value;
    },
  });
  observer.subscribe(() => {});
  const invalidate = createRefresher(client, () => false);
  const change = (): void => {
    server.value++;
    invalidate(['fleet']);
  };
  return { server, invalidate, change, shown: () => observer.getCurrentResult().data };
}

test('reads at once when idle, and only for its topics', async () => {
  const { server, invalidate, change } = watchCounter();
  await vi.advanceTimersByTimeAsync(1000);
  invalidate(['history']);
  expect(server.reads).toBe(1);
  change();
  expect(server.reads).toBe(2);
});

test('leaves a query without topics as it was read', async () => {
  const client = new QueryClient();
  const queryFn = vi.fn(async () => 'plan');
  new QueryObserver(client, { queryKey: ['plan'], queryFn }).subscribe(() => {});
  await vi.advanceTimersByTimeAsync(1000);
  const invalidate = createRefresher(client, () => false);
  invalidate(['fleet']);
  invalidate();
  await vi.advanceTimersByTimeAsync(1000);
  expect(queryFn).toHaveBeenCalledOnce();
});

test('a low-priority query waits, and takes the changes of that time in one read', async () => {
  const { server, change, shown } = watchCounter(true);
  await vi.advanceTimersByTimeAsync(1000);
  change();
  await vi.advanceTimersByTimeAsync(100);
  change();
  expect(server.reads).toBe(1);
  await vi.advanceTimersByTimeAsync(3000);
  expect([server.reads, shown()]).toEqual([2, 2]);
});

test('a change during the first read is not lost', async () => {
  const { change, shown } = watchCounter();
  await vi.advanceTimersByTimeAsync(READ_MS / 2);
  change();
  await vi.advanceTimersByTimeAsync(1000);
  expect(shown()).toBe(1);
});

test('a steady flow neither starves the page nor floods the server', async () => {
  const { server, change, shown } = watchCounter();
  for (let step = 1; step <= 1000; step++) {
    change();
    await vi.advanceTimersByTimeAsync(10);
    expect(step - (shown() ?? 0)).toBeLessThan(150);
  }
  await vi.advanceTimersByTimeAsync(3000);
  expect(shown()).toBe(1000);
  expect(server.reads).toBeLessThan(16);
});

test('a failed read does not stop later ones', async () => {
  const { server, change, shown } = watchCounter();
  server.failing = true;
  change();
  await vi.advanceTimersByTimeAsync(1000);
  server.failing = false;
  change();
  await vi.advanceTimersByTimeAsync(1000);
  expect(shown()).toBe(2);
});
