import type { GraphEdge } from '@/lib/api/graph';

/** The dashes of each type of edge. */
export const EDGE_DASHES: Record<GraphEdge['type'], string> = { dependsOn: 'none', source: '5 3', manages: '1.5 3' };
