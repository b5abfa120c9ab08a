import { z } from 'zod';
import { Time } from './ref';

export const Omission = z.object({
  cluster: z.string().nullable(),
  code: z
    .enum(['unreachable', 'not-read', 'forbidden', 'rights-unknown', 'not-recorded', 'not-checked', 'hidden'])
    .describe("`forbidden` is for Headway's own credentials, and `hidden` for the viewer's."),
  summary: z.string(),
});
export type Omission = z.infer<typeof Omission>;

/** What an answer covers and how old it is. Only with no omission does an empty answer mean that there is nothing. */
export const Covers = z.object({
  clusters: z.array(z.string()).describe('Those that the answer is about.'),
  omissions: z.array(Omission).describe('What is left out, or only the last known.'),
  staleSince: Time.nullable().describe('When the oldest of the last known data was heard; null if all is current.'),
});
export type Covers = z.infer<typeof Covers>;

export type Covered<T> = T & { covers: Covers };

export const covered = <Shape extends z.ZodRawShape>(answer: z.ZodObject<Shape>) => answer.extend({ covers: Covers });
