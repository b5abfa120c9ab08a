import { z } from 'zod';
import { FeedLine, HistoryFilter, HistoryItem, Period } from './history';
import { Ref, Time } from './ref';
import { Suspension } from './resource';

/** An incident on one cluster, from its opening to its close. The Ref is its root. */
export const Episode = Ref.extend({
  type: z.string().describe("The incident's type."),
  cause: z.string().nullable(),
  title: z.string(),
  summary: z.string().nullable(),
  openedAt: Time,
  closedAt: Time.nullable(),
  closedInGap: z.boolean().describe('It closed unseen, at `closedAt` at the latest.'),
});
export type Episode = z.infer<typeof Episode>;

const firstOf = <T extends z.ZodType>(item: T) =>
  z.object({ items: z.array(item).describe('The first 200.'), total: z.number().int() });

export const Handover = Period.extend({
  stillOpen: firstOf(Episode),
  opened: firstOf(Episode),
  closed: firstOf(Episode),
  deliveries: firstOf(FeedLine.omit({ items: true })),
  suspensions: firstOf(HistoryItem).describe('Objects suspended or resumed in the period.'),
  stillSuspended: firstOf(Ref.extend(Suspension.shape)),
  actions: firstOf(HistoryItem),
  markdown: z.string(),
});
export type Handover = z.infer<typeof Handover>;

export const HandoverQuery = HistoryFilter.extend({ format: z.enum(['json', 'markdown']).default('json') });

const Spread = z.object({
  count: z.number().int(),
  medianSeconds: z.number().nullable(),
  p90Seconds: z.number().nullable(),
  leftOut: z.number().int().describe('Those whose time is not known, mostly because they ended within a gap.'),
});
export type Spread = z.infer<typeof Spread>;

export const Delivery = z.object({
  commit: z.string(),
  at: Time.describe('When the last Kustomization that applied it was ready.'),
  seconds: z.number(),
  objects: z.number().int(),
});
export type Delivery = z.infer<typeof Delivery>;

export const ClusterStatistics = z.object({
  cluster: z.string(),
  delivery: Spread.extend({
    basis: z.enum(['commit', 'fetch']).describe("From the commit's own time, which needs --git, or from its fetch."),
    points: z.array(Delivery).describe('The newest 500, oldest first.'),
  }),
  recovery: Spread.extend({
    open: z.number().int().describe('Incidents that had not closed when the period ended.'),
    points: z.array(Ref.extend({ at: Time, seconds: z.number(), title: z.string() })),
  }),
  failing: z.array(Ref.extend({ failures: z.number().int(), flapping: z.boolean() })).describe('The worst 10.'),
  gapSeconds: z.number().describe('How much of the period is unknown.'),
});
export type ClusterStatistics = z.infer<typeof ClusterStatistics>;

export const Statistics = Period.extend({ clusters: z.array(ClusterStatistics) });
export type Statistics = z.infer<typeof Statistics>;
