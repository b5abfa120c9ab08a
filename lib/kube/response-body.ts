import { redactText } from '../flux/redact';
import { type JsonObject, number, parseJsonObject, record, text } from '../formats/json';
import { KubeError } from './error';

const MIB = 2 ** 20;
const MAX_ANSWER_BYTES = 256 * MIB;
const MAX_EVENT_BYTES = 32 * MIB;
const MAX_MESSAGE_LENGTH = 2000;
const NEWLINE = 0x0a;

const tooLarge = (limit: number): KubeError => new KubeError(0, 'TooLarge', `the answer exceeds ${limit / MIB} MiB`);

export async function readBytes(
  body: AsyncIterable<Buffer>,
  maxBytes: number,
): Promise<{ bytes: Buffer; truncated: boolean }> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  return { bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), truncated: size > maxBytes };
}

function parseObject(source: string): JsonObject {
  const value = parseJsonObject(source);
  if (!value) throw new KubeError(0, 'InvalidAnswer', 'the answer is not a JSON object');
  return value;
}

export async function readAll(body: AsyncIterable<Buffer>): Promise<Buffer> {
  const { bytes, truncated } = await readBytes(body, MAX_ANSWER_BYTES);
  if (truncated) throw tooLarge(MAX_ANSWER_BYTES);
  return bytes;
}

export const readObject = async (body: AsyncIterable<Buffer>): Promise<JsonObject> =>
  parseObject((await readAll(body)).toString());

/** One object a line. Lines are split as bytes, so a chunk may end anywhere, even inside a character. */
export async function* readLines(body: AsyncIterable<Buffer>, onData?: () => void): AsyncGenerator<JsonObject> {
  let pending: Buffer[] = [];
  let size = 0;
  for await (const chunk of body) {
    onData?.();
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      const tail = chunk.subarray(start, end);
      const line = (size > 0 ? Buffer.concat([...pending, tail]) : tail).toString();
      [pending, size, start] = [[], 0, end + 1];
      if (line.trim()) yield parseObject(line);
    }
    if (start < chunk.length) pending.push(chunk.subarray(start));
    size += chunk.length - start;
    if (size > MAX_EVENT_BYTES) throw tooLarge(MAX_EVENT_BYTES);
  }
  if (size > 0) throw new KubeError(0, 'Truncated', 'the stream ended in the middle of an event');
}

/** The error that a `Status` object describes. */
export function statusError(status: JsonObject, code: number, retryAfter: number | null = null): KubeError {
  return new KubeError(
    code,
    text(status.reason) ?? 'Unknown',
    redactText(text(status.message) ?? `HTTP ${code}`).slice(0, MAX_MESSAGE_LENGTH),
    retryAfter ?? number(record(status.details).retryAfterSeconds),
  );
}

function retryAfterSeconds(header: string | undefined): number | null {
  if (!header) return null;
  const seconds = /^\d+$/.test(header) ? Number(header) : (Date.parse(header) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? null : Math.max(0, seconds);
}

/** Only a `Status` is quoted: a proxy's error page may repeat the request, credentials and all. */
export function answerError(code: number, phrase: string, body: string, retryAfter: string | undefined): KubeError {
  const parsed = parseJsonObject(body);
  const fallback = { reason: phrase.replaceAll(' ', ''), message: `the server answered ${code} ${phrase}` };
  return statusError(
    parsed?.kind === 'Status' ? { ...fallback, ...parsed } : fallback,
    code,
    retryAfterSeconds(retryAfter),
  );
}
