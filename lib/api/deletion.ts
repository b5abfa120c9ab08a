import { z } from 'zod';
import { Diagnosis } from './diagnosis';
import { Ref, Time } from './ref';

export const Terminating = Ref.extend({
  uid: z.string(),
  stuck: z.boolean(),
  since: Time.describe('When its deletion was asked for.'),
  finalizers: z.array(z.string()),
  blockedBy: z.array(Ref).describe('The end of the chain that holds it; empty when it is that end.'),
  diagnosis: Diagnosis.nullable(),
  stale: z.boolean(),
});
export type Terminating = z.infer<typeof Terminating>;

export const Leftover = Ref.extend({ owner: Ref, diagnosis: Diagnosis });
export type Leftover = z.infer<typeof Leftover>;
