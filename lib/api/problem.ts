import { z } from 'zod';

/** An RFC 9457 problem document. */
export const Problem = z.object({
  type: z.string(),
  title: z.string(),
  status: z.number().int(),
  detail: z.string(),
  code: z.string().describe('A stable name for the cause.'),
});
export type Problem = z.infer<typeof Problem>;
