import { z } from 'zod';
import { ClusterFilter } from './filters';
import { AtQuery } from './list';
import { Ref } from './ref';
import { Related } from './resource';

const Id = z.string().describe('`cluster/Kind/namespace/name`.');

export const GraphNode = Ref.extend({
  id: Id,
  status: Related.shape.status.describe('`missing` where it is read from or depended on, and does not exist.'),
  stale: z.boolean(),
  cause: z.string().nullable().describe("Its diagnosis' title."),
  warned: z.boolean().describe('It has warnings: its green cannot be trusted.'),
  blockedBy: z.array(Id).describe('The root causes, not the next link.'),
  holdsUp: z.number().int().describe('How many objects have it as a root cause.'),
  unseen: z.number().int().describe('Its sources and dependencies that cannot be seen, and so are not nodes.'),
});
export type GraphNode = z.infer<typeof GraphNode>;

export const GraphEdge = z.object({
  from: Id.describe('The source, the dependency or the parent.'),
  to: Id.describe('What follows it.'),
  type: z.enum(['source', 'dependsOn', 'manages']),
});
export type GraphEdge = z.infer<typeof GraphEdge>;

export const Graph = z.object({
  nodes: z.array(GraphNode).describe('In the order of delivery: only an edge within a loop points backwards.'),
  edges: z.array(GraphEdge),
  cycles: z
    .array(z.array(Id))
    .describe('Objects that wait on each other. One that manages its own source is no cycle.'),
  teardownOrder: z.array(z.array(Id)).describe('Waves of the objects that exist, dependents first.'),
});
export type Graph = z.infer<typeof Graph>;

export const GraphQuery = AtQuery.extend(ClusterFilter.shape);
