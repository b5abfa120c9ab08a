import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { answerError, readLines } from './response-body';

async function linesOf(chunks: Buffer[]): Promise<unknown[]> {
  const lines: unknown[] = [];
  for await (const line of readLines(Readable.from(chunks))) lines.push(line);
  return lines;
}

describe('readLines', () => {
  it('gives the same events wherever the stream is split', async () => {
    const events = fc.array(fc.record({ message: fc.string({ unit: 'grapheme' }) }));
    const property = fc.asyncProperty(events, fc.array(fc.nat()), async (sent, splits) => {
      const bytes = Buffer.from(sent.map((event) => `${JSON.stringify(event)}\n`).join(''));
      const ends = [...splits.map((at) => at % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
      expect(await linesOf(ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end)))).toEqual(sent);
    });
    await fc.assert(property, { seed: 1 });
  });

  it('fails on a stream that ends inside an event', async () => {
    await expect(linesOf([Buffer.from('{"a":1}\n{"a"')])).rejects.toMatchObject({ reason: 'Truncated' });
  });
});

describe('answerError', () => {
  it("keeps a Status's reason, message and delay", () => {
    const status = { kind: 'Status', reason: 'TooManyRequests', message: 'later', details: { retryAfterSeconds: 3 } };
    expect(answerError(429, 'Too Many Requests', JSON.stringify(status), undefined)).toMatchObject({
      status: 429,
      message: 'later',
      retryAfter: 3,
    });
  });

  it('never quotes another kind of page', () => {
    expect(answerError(502, 'Bad Gateway', '<pre>Authorization: Bearer abc</pre>', '7')).toMatchObject({
      reason: 'BadGateway',
      message: 'the server answered 502 Bad Gateway',
      retryAfter: 7,
    });
  });
});
