export const iso = (ms: number): string => new Date(ms).toISOString();

export const isoOrNull = (ms: number | null): string | null => (ms === null ? null : iso(ms));

export const msOrNull = (time: string | null | undefined): number | null => (time ? Date.parse(time) : null);
