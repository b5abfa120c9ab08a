/** In milliseconds. */
export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const iso = (ms: number): string => new Date(ms).toISOString();

export const isoOrNull = (ms: number | null | undefined): string | null => (ms == null ? null : iso(ms));

export const msOrNull = (time: string | null | undefined): number | null => (time ? Date.parse(time) : null);
