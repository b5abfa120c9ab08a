import { z } from 'zod';

export const Ref = z.object({
  cluster: z.string().describe("The kubeconfig context's name; it may hold '/', ':' and '@'."),
  kind: z.string(),
  namespace: z.string().describe('Empty for a cluster-scoped object.'),
  name: z.string(),
});
export type Ref = z.infer<typeof Ref>;

export const Time = z.iso.datetime({ offset: true });

/** A Ref in a path, where `-` stands for no namespace. */
export const RefParams = Ref.extend({
  namespace: z.string().overwrite((namespace) => (namespace === '-' ? '' : namespace)),
});
