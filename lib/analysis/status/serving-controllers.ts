import type { Controller } from '../../api/cluster';
import { fluxKind } from '../../flux/kinds';
import { parseLabelSelector } from '../../flux/label-selector';
import type { FluxObject } from '../../flux/object';

const SHARD_LABEL = 'sharding.fluxcd.io/key';

/** The Deployments of a kind's controller: the main one and its shards. */
function controllersOfKind(kind: string, controllers: Controller[]): Controller[] {
  const main = fluxKind(kind)?.controller;
  return main ? controllers.filter(({ name }) => name === main || name.startsWith(`${main}-`)) : [];
}

/** Headway keeps no other label, so a requirement on one, like a selector that cannot be read, counts as met. */
function selectsShard(selector: string | null, shard: string | null): boolean {
  const requirements = selector ? parseLabelSelector(selector) : null;
  return requirements?.every(({ key, accepts }) => key !== SHARD_LABEL || accepts(shard)) ?? true;
}

/** The Deployments whose `--watch-label-selector` may select this object. */
export const controllersOf = ({ kind, shard }: FluxObject, controllers: Controller[]): Controller[] =>
  controllersOfKind(kind, controllers).filter(({ watchLabelSelector }) => selectsShard(watchLabelSelector, shard));
