import { parseAsNativeArrayOf, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { VIEWS } from './visible-subgraph';

/** Objects are named without their cluster, as `Kind/namespace/name`, so that a change of cluster keeps them. */
const PARAMS = {
  cluster: parseAsString,
  view: parseAsStringLiteral(VIEWS),
  focus: parseAsString,
  selected: parseAsString,
  open: parseAsNativeArrayOf(parseAsString),
  q: parseAsString.withDefault(''),
};

export const useGraphParams = () => useQueryStates(PARAMS);

/** A node's id, or a key that has no cluster already, without its cluster. */
export const withoutCluster = (id: string): string => id.split('/').slice(-3).join('/');
