import { z } from 'zod';
import { Ref, Time } from './ref';

export const LagReason = z.enum([
  'next-poll',
  'source-failing',
  'suspended',
  'blocked',
  'applying',
  'apply-failing',
  'unhealthy',
  'next-run',
  'same-chart-version',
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
  dueAt: Time.optional().describe('For `next-poll` and `next-run`: when that will have happened, at the latest.'),
  heldBy: Ref.optional().describe('Where the change waits, if that is neither this object nor its own source.'),
  stale: z.boolean().optional().describe('Git cannot be read just now, so the counts may be too low.'),
});
export type Lag = z.infer<typeof Lag>;
