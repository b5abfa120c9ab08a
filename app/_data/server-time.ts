const TOLERATED_SKEW_MS = 30_000;

let skew = 0;

/** Learns from an answer's Date header how wrong the browser's clock is. */
export function noteServerTime(date: string | null): void {
  const difference = Date.parse(date ?? '') - Date.now();
  if (!Number.isNaN(difference)) skew = Math.abs(difference) > TOLERATED_SKEW_MS ? difference : 0;
}

export const serverNow = (): number => Date.now() + skew;
