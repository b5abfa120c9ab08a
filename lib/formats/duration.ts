const UNIT_SECONDS: Record<string, number> = {
  ns: 1e-9,
  us: 1e-6,
  µs: 1e-6,
  ms: 1e-3,
  s: 1,
  m: 60,
  h: 3600,
  d: 86_400,
};
/** Go's own bound. A time that far ahead is still one that a Date can hold. */
const MAX_SECONDS = 2 ** 63 / 1e9;
const PART = /(\d+(?:\.\d+)?)(ns|us|µs|ms|s|m|h|d)/gy;

/** Seconds in a Go duration such as `1h30m`, with `d` for days as well; null if it is not one. */
export function parseDuration(value: unknown): number | null {
  if (typeof value !== 'string' || value === '' || value.length > 64) return null;
  if (value === '0') return 0;
  let seconds = 0;
  let read = 0;
  for (const [part, amount, unit = ''] of value.matchAll(PART)) {
    seconds += Number(amount) * (UNIT_SECONDS[unit] ?? 0);
    read += part.length;
  }
  return read === value.length && seconds <= MAX_SECONDS ? seconds : null;
}

/** A span in its two largest units at most: `45s`, `12m`, `3h 5m`, `4d`. */
export function formatDuration(seconds: number): string {
  const whole = Math.max(0, Math.floor(seconds));
  if (whole < 60) return `${whole}s`;
  const minutes = Math.floor(whole / 60);
  if (minutes < 60) return `${minutes}m`;
  const hours = Math.floor(minutes / 60);
  if (hours < 24) return minutes % 60 ? `${hours}h ${minutes % 60}m` : `${hours}h`;
  const days = Math.floor(hours / 24);
  return hours % 24 && days < 7 ? `${days}d ${hours % 24}h` : `${days}d`;
}
