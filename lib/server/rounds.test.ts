import { expect, it, onTestFinished, vi } from 'vitest';
import { Rounds } from './rounds';

it('tells a crowd a few at a time, and each client all the news once and in order', () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const clients = new Set(Array.from({ length: 200 }, (): number[] => []));
  const rounds = new Rounds<number[], number>(clients, (news) => (heard) => heard.push(...news));
  const news = Array.from({ length: 100 }, (_, n) => n);

  rounds.add(0);
  vi.advanceTimersToNextTimer();
  expect([...clients].filter((heard) => heard.length > 0)).toHaveLength(10);
  for (const each of news.slice(1)) {
    rounds.add(each);
    vi.advanceTimersByTime(7);
  }
  vi.runAllTimers();
  for (const heard of clients) expect(heard).toEqual(news);
});
