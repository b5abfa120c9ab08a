/** Readers for JSON from a cluster, where any field may be absent or of another type than its schema says. */

export type JsonObject = Record<string, unknown>;

export const isRecord = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

const NOTHING: JsonObject = Object.freeze({});

export const record = (value: unknown): JsonObject => (isRecord(value) ? value : NOTHING);

export const records = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.filter(isRecord) : []);

export const text = (value: unknown): string | null => (typeof value === 'string' && value !== '' ? value : null);

export const texts = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((each): each is string => typeof each === 'string') : [];

export const number = (value: unknown): number | null => (typeof value === 'number' ? value : null);

const UTC_SECONDS = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/;

/** An RFC 3339 time, or null. */
export function time(value: unknown): string | null {
  if (typeof value !== 'string') return null;
  const parsed = Date.parse(value);
  if (Number.isNaN(parsed)) return null;
  return UTC_SECONDS.test(value) ? value : new Date(parsed).toISOString();
}

/** Null for anything but a JSON object. The parser's own error is dropped, because that quotes the text. */
export function parseJsonObject(source: string): JsonObject | null {
  try {
    const value: unknown = JSON.parse(source);
    return isRecord(value) ? value : null;
  } catch {
    return null;
  }
}

/** For JSON that travels in a URL or a cookie. */
export const toBase64Json = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url');
export const fromBase64Json = (encoded = ''): JsonObject | null =>
  parseJsonObject(Buffer.from(encoded, 'base64url').toString());
