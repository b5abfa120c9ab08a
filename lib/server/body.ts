import type { IncomingMessage } from 'node:http';
import { HttpError } from '../http/errors';

export const MAX_BODY_BYTES = 256 * 1024;

/** Writes take JSON only: no form on another site can send that without asking first. */
export async function readJsonBody(request: IncomingMessage): Promise<unknown> {
  if (!/^application\/json\s*(;|$)/i.test(request.headers['content-type'] ?? '')) {
    throw new HttpError(415, 'json-only', 'Send the body as JSON, with Content-Type: application/json.');
  }
  const tooLarge = (): HttpError =>
    new HttpError(413, 'body-too-large', `The body is larger than ${MAX_BODY_BYTES / 1024} KiB.`, {
      connection: 'close',
    });
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  try {
    return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
  } catch {
    throw new HttpError(400, 'bad-json', 'The body is not valid JSON.');
  }
}
