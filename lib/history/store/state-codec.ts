import { applyPatch, diff } from './state-patch';

/** A state repeats its row's message and revision many times. JSON never holds these two characters unescaped. */
const MESSAGE = '\u0001';
const REVISION = '\u0002';

interface Columns {
  message: string | null;
  revision: string | null;
}

const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);

export function encodeState(base: unknown, state: unknown, { message, revision }: Columns): string {
  let text = JSON.stringify(diff(base, state) ?? {});
  if (message) text = text.replaceAll(escaped(message), MESSAGE);
  return revision ? text.replaceAll(escaped(revision), REVISION) : text;
}

export function decodeState(base: unknown, stored: string, { message, revision }: Columns): unknown {
  let text = stored;
  if (revision) text = text.split(REVISION).join(escaped(revision));
  if (message) text = text.split(MESSAGE).join(escaped(message));
  return applyPatch(base, JSON.parse(text));
}
