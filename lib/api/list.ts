import { z } from 'zod';
import { Time } from './ref';

export const DEFAULT_LIMIT = 100;
export const MAX_LIMIT = 10_000;

export const PageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(MAX_LIMIT).default(DEFAULT_LIMIT),
  cursor: z.string().optional().describe('`nextCursor` of the page before.'),
});
export type PageQuery = z.infer<typeof PageQuery>;

export const AtQuery = z.object({
  at: Time.optional().describe('Answer from history, as the fleet was at this moment.'),
});

export interface List<T> {
  items: T[];
  total: number;
  nextCursor: string | null;
}

export const listOf = <T extends z.ZodType>(item: T) =>
  z.object({ items: z.array(item), total: z.number().int(), nextCursor: z.string().nullable() });

/** A count for each value of an enum, also where it is 0. */
export const countsBy = <Keys extends z.ZodEnum>(keys: Keys) =>
  z.record(keys, z.number().int()).meta({ required: keys.options });
