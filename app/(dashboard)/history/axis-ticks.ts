import { DAY, HOUR, MINUTE } from '@/lib/formats/time';
import type { Span } from './time-span';

const STEPS = [
  ...[1, 5, 15, 30].map((seconds) => seconds * 1000),
  ...[1, 2, 5, 15, 30].map((minutes) => minutes * MINUTE),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 4, 7, 14, 30, 90, 365].map((days) => days * DAY),
];

const formatter = (options: Intl.DateTimeFormatOptions): ((at: number) => string) => {
  let format: Intl.DateTimeFormat | undefined;
  return (at) => {
    format ??= new Intl.DateTimeFormat('en-GB', { hourCycle: 'h23', ...options });
    return format.format(at);
  };
};

// All in the reader's zone, so for the browser only.
export const clockTime = formatter({ hour: '2-digit', minute: '2-digit' });
export const exactClockTime = formatter({ hour: '2-digit', minute: '2-digit', second: '2-digit' });
export const shortDate = formatter({ day: 'numeric', month: 'short' });
export const longDate = formatter({ weekday: 'long', day: 'numeric', month: 'long' });
export const dateAndTime = formatter({ day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' });

export const zoneAt = (at: number): string =>
  new Intl.DateTimeFormat('en-GB', { timeZoneName: 'short' })
    .formatToParts(at)
    .find(({ type }) => type === 'timeZoneName')?.value ?? '';

const offsetAt = (at: number): number => new Date(at).getTimezoneOffset() * MINUTE;

/** What a `datetime-local` input holds. */
export const toLocalInput = (at: number): string => new Date(at - offsetAt(at)).toISOString().slice(0, 19);

/** At most `most` round times on the reader's clock. A midnight is labelled with its date. */
export function ticksOf({ from, to }: Span, most: number): { at: number; label: string }[] {
  const step = STEPS.find((each) => (to - from) / each <= most) ?? Math.ceil((to - from) / most / DAY) * DAY;
  const ticks = new Map<number, string>();
  for (let local = Math.ceil((from - offsetAt(from)) / step) * step; local + offsetAt(local) < to; local += step) {
    const at = local + offsetAt(local + offsetAt(local));
    if (at >= from && at < to)
      ticks.set(at, (local % DAY === 0 ? shortDate : step < MINUTE ? exactClockTime : clockTime)(at));
  }
  return [...ticks].map(([at, label]) => ({ at, label }));
}
