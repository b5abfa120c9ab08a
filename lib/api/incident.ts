import { z } from 'zod';
import { Diagnosis } from './diagnosis';
import { Ref, Time } from './ref';

/** The one button that an incident offers. */
export const BestAction = z.object({
  action: z.enum(['reconcile', 'resume']),
  target: Ref,
  reset: z.boolean(),
});
export type BestAction = z.infer<typeof BestAction>;

export const Incident = z.object({
  id: z.string().describe('The same for as long as the same object fails of the same cause.'),
  type: z.enum([
    'cluster',
    'controller',
    'failure',
    'missing',
    'cycle',
    'suspended',
    'terminating',
    'removal',
    'workload',
  ]),
  severity: z.enum(['critical', 'warning']),
  cause: z.string(),
  root: Ref.describe('The first of `roots`. For a whole cluster, its kind is `Cluster`.'),
  roots: z.array(Ref).describe('The object at fault, on each cluster where it is.'),
  clusters: z.array(z.string()),
  diagnosis: Diagnosis,
  message: z.string().nullable().describe("The controller's own words."),
  since: Time.nullable(),
  revision: z.string().nullable().describe('The revision at which it began.'),
  affected: z.array(Ref).describe('What it holds up; lists of incidents carry the first 100.'),
  affectedCount: z.number().int(),
  queuedCommits: z.number().int().nullable().describe('Commits that wait behind it; null where unknown.'),
  stale: z.boolean(),
  action: BestAction.nullable(),
});
export type Incident = z.infer<typeof Incident>;
