import { z } from 'zod';
import { Covers, covered } from './covers';
import { Diagnosis } from './diagnosis';
import { PlaceFilter } from './filters';
import { AtQuery, listOf, PageQuery } from './list';
import { Ref, Time } from './ref';

export const ControllerState = z.enum(['running', 'not-running', 'unknown']);
export type ControllerState = z.infer<typeof ControllerState>;

export const FinalizerAdvice = z.object({
  name: z.string(),
  removedBy: z.string().describe('Who removes it, and when.'),
  controller: ControllerState,
  fix: z.string(),
  abandons: z.string().describe('What is skipped or left behind if it is removed by hand.'),
  lastResort: z
    .string()
    .nullable()
    .describe('Removes this one finalizer, and fails if the UID differs. Null where no such command is safe to give.'),
});
export type FinalizerAdvice = z.infer<typeof FinalizerAdvice>;

export const Link = Ref.extend({
  uid: z.string().nullable().describe('Set when it is Terminating too.'),
  relation: z.string().describe('How it holds the object, such as `still mounts it`.'),
});
export type Link = z.infer<typeof Link>;

export const Terminating = Ref.extend({
  uid: z.string(),
  stuck: z.boolean(),
  since: Time.describe('When its deletion was asked for.'),
  finalizers: z.array(z.string()),
  blockedBy: z.array(Ref).describe('The end of the chain that holds it; empty when it is that end.'),
  diagnosis: Diagnosis.nullable().describe(
    'For a stuck object at the end of its chain, it closes with the last resort.',
  ),
  stale: z.boolean(),
  group: z.string().describe('Its API group; empty for the core group.'),
  chain: z.string().describe("Shared by the objects that hold each other; the id of the chain's incident."),
  heldBy: z.array(Link).describe('The next links of the chain; the first 100.'),
  advice: z.array(FinalizerAdvice),
  message: z.string().optional().describe("A controller's own words on what holds it."),
});
export type Terminating = z.infer<typeof Terminating>;

export const Leftover = Ref.extend({
  group: Terminating.shape.group.optional(),
  owner: Ref,
  diagnosis: Diagnosis,
  stale: z.boolean(),
});
export type Leftover = z.infer<typeof Leftover>;

export const Unchecked = z.object({
  resource: z
    .string()
    .describe('Such as `secrets`, `certificates.cert-manager.io`, or a whole `metrics.k8s.io/v1beta1`.'),
  reason: z.enum(['forbidden', 'unavailable', 'failed', 'too-many']),
  message: z.string(),
});
export type Unchecked = z.infer<typeof Unchecked>;

export const Coverage = z.object({
  cluster: z.string(),
  sweptAt: Time.nullable().describe('When the last complete sweep began; null before the first.'),
  durationMs: z.number().nullable(),
  intervalSeconds: z.number().describe('Longer than --sweep-interval where a sweep is costly.'),
  kinds: z.number().int().describe('Kinds that were checked.'),
  problem: z.string().nullable().describe('Why the cluster cannot be swept now.'),
  notChecked: z.array(Unchecked),
});
export type Coverage = z.infer<typeof Coverage>;

export const DeletionQuery = PlaceFilter.extend({ ...PageQuery.shape, ...AtQuery.shape });

const coverage = z.array(Coverage).describe('Empty for a past moment.');

export const TerminatingList = listOf(Terminating).extend({ coverage, covers: Covers });

export const LeftoverList = listOf(Leftover).extend({ coverage, covers: Covers });
export type LeftoverList = z.infer<typeof LeftoverList>;

export const ChainStep = Ref.extend({
  group: Terminating.shape.group.optional(),
  depth: z.number().int(),
  relation: z.string().nullable().describe('How it holds the step above; null at the top.'),
  blocker: z.boolean().describe('The chain ends here.'),
  since: Time.nullable().describe('Null for an object that is not Terminating.'),
  finalizers: z.array(FinalizerAdvice),
});
export type ChainStep = z.infer<typeof ChainStep>;

export const Chain = z.object({
  id: z.string(),
  cluster: z.string(),
  stuck: z.boolean(),
  stale: z.boolean(),
  since: Time,
  diagnosis: Diagnosis.nullable().describe('With the safe commands alone.'),
  message: Terminating.shape.message,
  steps: z.array(ChainStep).describe('Depth first, from what was deleted down to what holds it.'),
  omitted: z.number().int().describe('Terminating objects of the chain that `steps` leaves out.'),
});
export type Chain = z.infer<typeof Chain>;

const object = z.string().optional().describe('`cluster/Kind/namespace/name` of an object to put first.');

export const LeftoverQuery = DeletionQuery.extend({ object });

export const ChainQuery = LeftoverQuery.omit({ kind: true, namespace: true });

export const ChainList = listOf(Chain).extend({ coverage, covers: Covers });
export type ChainList = z.infer<typeof ChainList>;

export const PruneOffList = covered(listOf(Ref));
export type PruneOffList = z.infer<typeof PruneOffList>;
