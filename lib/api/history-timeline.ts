import { z } from 'zod';
import { HistoryFilter, Period } from './history';
import { countsBy, listOf, PageQuery } from './list';
import { Ref, Time } from './ref';
import { Resource, Status } from './resource';

export const Segment = z.object({
  from: Time,
  to: Time,
  status: Status,
  reason: z.string().nullable(),
  revision: z.string().nullable().describe('At its start.'),
  changes: z.number().int().describe('More than 1 where changes too short to draw are merged under the worst status.'),
});
export type Segment = z.infer<typeof Segment>;

export const Mark = z.object({
  at: Time,
  type: z.enum(['revision', 'action']),
  label: z.string().describe('The revision, or the action with who took it; of the last, where `count` is above 1.'),
  count: z.number().int(),
});
export type Mark = z.infer<typeof Mark>;

export const Lane = Ref.extend({
  segments: z.array(Segment).describe('In order. There is none while it did not exist; draw `gaps` over them.'),
  marks: z.array(Mark),
  failures: z.number().int().describe('How often it began to fail in the period.'),
  flapping: z.boolean().describe('It fell from ready to failed three times within three hours.'),
});
export type Lane = z.infer<typeof Lane>;

export const LaneQuery = HistoryFilter.extend({
  cursor: PageQuery.shape.cursor,
  limit: z.coerce.number().int().min(1).max(200).default(30),
});

export const LaneList = listOf(Lane).extend(Period.shape);

export const Strip = Period.extend({ lane: Lane });

export const Flapping = Ref.extend({ failures: z.number().int(), lastAt: Time });
export type Flapping = z.infer<typeof Flapping>;

export const FlappingList = listOf(Flapping).extend(Period.shape);

const Side = Resource.pick({ uid: true, status: true, reason: true, message: true, revision: true, stale: true });

export const Difference = Ref.extend({
  change: z
    .enum(['status', 'deleted', 'recreated', 'created', 'revision', 'unknown'])
    .describe('`unknown`: at one of the moments it could not be seen.'),
  before: Side.nullable(),
  after: Side.nullable(),
});
export type Difference = z.infer<typeof Difference>;

export const CompareQuery = HistoryFilter.extend({ from: Time, ...PageQuery.shape });

export const Comparison = listOf(Difference).extend({
  ...Period.shape,
  counts: countsBy(Difference.shape.change),
  unchanged: z.number().int(),
});
export type Comparison = z.infer<typeof Comparison>;
