import { DAY, HOUR, MINUTE } from '@/lib/formats/time';
/** In milliseconds. */
export interface Span {
  from: number;
  to: number;
}

export const PRESETS = { '15m': 15 * MINUTE, '1h': HOUR, '12h': 12 * HOUR, '24h': DAY, '7d': 7 * DAY, '30d': 30 * DAY };
export type Preset = keyof typeof PRESETS;
export const PRESET_NAMES = Object.keys(PRESETS) as Preset[];

const SHORTEST = 10_000;
const LONGEST = 3650 * DAY;

export const spanOf = ({ from, to }: { from: string; to: string }): Span => ({
  from: Date.parse(from),
  to: Date.parse(to),
});

/** Where a moment lies in a span, from 0 to 100. */
export const percentOf = ({ from, to }: Span, at: number): number =>
  Math.min(100, Math.max(0, ((at - from) / Math.max(1, to - from)) * 100));

/** The start of a period that ends now. It moves in steps, so that its URL is not new every second. */
export function startOf(preset: Preset, now: number): number {
  const step = Math.min(PRESETS[preset] / 60, MINUTE);
  return Math.floor((now - PRESETS[preset]) / step) * step;
}

/** The shortest preset that holds all of a short history, and `longest` for a longer one. */
export const fittingPreset = (longest: Preset, begins: string | null, now: number): Preset =>
  PRESET_NAMES.find((name) => name === longest || (begins !== null && now - Date.parse(begins) < PRESETS[name])) ??
  longest;

/** A span of this length around that centre, pushed back so as not to reach into the future. */
export function spanAround(centre: number, length: number, now: number): Span {
  const within = Math.min(LONGEST, Math.max(SHORTEST, length));
  const to = Math.round(Math.min(now, centre + within / 2));
  return { from: Math.round(to - within), to };
}
