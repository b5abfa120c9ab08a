import type { Cluster, Controller } from '../../api/cluster';
import { fluxKind } from '../../flux/kinds';
import { parseLabelSelector } from '../../flux/label-selector';
import type { FluxObject } from '../../flux/object';

export const SHARD_LABEL = 'sharding.fluxcd.io/key';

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

/** Asked for every object that is assessed, and the same for all of one kind and shard. */
const answers = new WeakMap<Controller[], Map<string, Controller[]>>();

/** The Deployments whose `--watch-label-selector` may select this object. */
export function controllersOf({ kind, shard }: FluxObject, controllers: Controller[] | null): Controller[] {
  if (!controllers) return [];
  const known = answers.get(controllers) ?? new Map<string, Controller[]>();
  const key = shard ? `${kind} ${shard}` : kind;
  const serving =
    known.get(key) ??
    controllersOfKind(kind, controllers).filter(({ watchLabelSelector }) => selectsShard(watchLabelSelector, shard));
  answers.set(controllers, known.set(key, serving));
  return serving;
}

/** Whether its kind's controller is installed, and no Deployment of that selects it. */
export const isUnserved = (object: FluxObject, { controllers }: Cluster): boolean =>
  controllers !== null &&
  !object.static &&
  controllersOf(object, controllers).length === 0 &&
  controllersOfKind(object.kind, controllers).length > 0;
