import { z } from 'zod';
import { Time } from './ref';

export const LagReason = z.enum([
  'next-poll',
  'source-failing',
  'suspended',
  'blocked',
  'applying',
  'apply-failing',
  'unhealthy',
  'unknown',
]);
export type LagReason = z.infer<typeof LagReason>;

export const Lag = z.object({
  behind: z.boolean(),
  overdue: z.boolean().describe('Behind for longer than the intervals explain.'),
  since: Time.nullable(),
  commits: z.number().int().nullable().describe('Null where unknown.'),
  relevantCommits: z
    .number()
    .int()
    .nullable()
    .describe('Those that touch what this object builds; null where unknown.'),
  wanted: z.string().nullable().describe('The newest revision known for what this object tracks.'),
  stage: z.enum(['fetch', 'apply']).nullable().describe('Where the delay is.'),
  reason: LagReason.nullable().describe('`unknown` while not behind means that it cannot be told to be current.'),
  summary: z.string().nullable().describe('The reason as a sentence.'),
  dueAt: Time.optional().describe('For `next-poll`: when the source will have polled, at the latest.'),
  stale: z.boolean().optional().describe('Git cannot be read just now, so the counts may be too low.'),
});
export type Lag = z.infer<typeof Lag>;
