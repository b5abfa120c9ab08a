import { z } from 'zod';
import { Warning } from './cluster';
import { Time } from './ref';

export const Meta = z.object({
  version: z.string(),
  now: Time,
  demo: z.boolean().describe('The clusters are simulated.'),
  readOnly: z.boolean(),
  git: z.boolean().describe('Whether any repository is read with --git.'),
  notices: z.array(Warning).describe("Headway's own problems, such as `no-kubeconfig` or a database that is full."),
});
export type Meta = z.infer<typeof Meta>;
