import { z } from 'zod';
import { Warning } from './cluster';
import { Covers } from './covers';
import { AtQuery } from './list';
import { Ref } from './ref';

export const MAX_REMOVAL_TARGETS = 100;

export const RemovalQuery = z.object({
  target: z
    .preprocess(
      (value) => (typeof value === 'string' ? [value] : value),
      z.array(z.string()).min(1).max(MAX_REMOVAL_TARGETS),
    )
    .describe('`cluster/Kind/namespace/name` of a Flux object; repeat it for a selection.'),
  ...AtQuery.shape,
});

export const Fate = Ref.extend({
  group: z.string().describe('Its API group; empty for the core group.'),
  by: Ref.describe('The object whose removal decides its fate.'),
  note: z.string().nullable().describe('Why it stays, why it goes in spite of a mark, or what data it holds.'),
});
export type Fate = z.infer<typeof Fate>;

const fates = z.object({ items: z.array(Fate).describe('The first 500.'), total: z.number().int() });

export const RemovalPreview = z.object({
  targets: z.array(Ref),
  pruned: fates,
  orphaned: fates,
  data: fates.describe('What would be deleted and holds data.'),
  dependents: fates.describe('Flux objects that stay and need something that goes, each once.'),
  waves: z
    .array(z.array(Ref))
    .describe('The Flux objects that go, dependents first. Let each wave end before the next.'),
  warnings: z.array(Warning).describe('What the preview cannot know, and what would undo the removal.'),
  covers: Covers,
});
export type RemovalPreview = z.infer<typeof RemovalPreview>;
