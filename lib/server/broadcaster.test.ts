import { expect, it, onTestFinished, vi } from 'vitest';
import { Broadcaster } from './broadcaster';

it('sends to a few clients at a time, and to each every change once and in order', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const clients = new Set(Array.from({ length: 200 }, (): number[] => []));
  const broadcaster = new Broadcaster<number[], number>(clients, (changes) => (received) => received.push(...changes));
  const changes = Array.from({ length: 100 }, (_, n) => n);

  broadcaster.add(0);
  vi.advanceTimersToNextTimer();
  expect([...clients].filter((received) => received.length > 0)).toHaveLength(10);
  for (const each of changes.slice(1)) {
    broadcaster.add(each);
    vi.advanceTimersByTime(7);
  }
  vi.runAllTimers();
  for (const received of clients) expect(received).toEqual(changes);
});
