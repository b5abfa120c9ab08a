import { record, records } from '../../formats/json';
import type { KubeObject, ObjectRef } from '../cluster';
import { describe, lookUp } from './apply';
import type { Context } from './context';
import { isFluxKind } from './flux-api';

type Health = 'Current' | 'InProgress' | 'Failed' | 'Terminating' | 'NotFound';

/** kstatus, for the kinds that the stand-in runs. Any other object is Current once it exists. */
function healthOf(object: KubeObject): Health {
  if (object.metadata.deletionTimestamp) return 'Terminating';
  const status = record(object.status);
  const is = (type: string, value: string): boolean =>
    records(status.conditions).some((condition) => condition.type === type && condition.status === value);
  if (object.kind === 'Deployment') return is('Progressing', 'False') ? 'InProgress' : 'Current';
  if (!isFluxKind(object.kind) || record(object.spec).type === 'oci') return 'Current';
  if (status.observedGeneration !== object.metadata.generation || is('Reconciling', 'True')) return 'InProgress';
  if (is('Stalled', 'True')) return 'Failed';
  return is('Ready', 'False') || is('Ready', 'Unknown') ? 'InProgress' : 'Current';
}

async function check(context: Context, ref: ObjectRef): Promise<Health> {
  const { kind, namespace = '', name } = ref;
  const object = isFluxKind(kind) ? context.cached({ kind, namespace, name }) : await lookUp(context, ref);
  // What a real chart or operator would have created is not known here, so only a Flux object counts as missing.
  if (!object) return isFluxKind(kind) ? 'NotFound' : 'Current';
  return healthOf(object);
}

/** Waits for the objects; returns null if they became healthy, or else the cause as `ssa` words it. */
export async function awaitHealth(context: Context, refs: ObjectRef[], timeoutMs: number): Promise<string | null> {
  let unhealthy = refs.map((ref) => ({ ref, health: 'InProgress' as Health }));
  const failed = (): typeof unhealthy => unhealthy.filter(({ health }) => health === 'Failed');
  await context.waitUntil(async () => {
    const checked = await Promise.all(unhealthy.map(async ({ ref }) => ({ ref, health: await check(context, ref) })));
    unhealthy = checked.filter(({ health }) => health !== 'Current');
    return unhealthy.length === 0 || failed().length > 0;
  }, timeoutMs);
  if (unhealthy.length === 0) return null;
  const early = failed().length > 0;
  const list = (early ? failed() : unhealthy)
    .map(({ ref, health }) => `${describe(ref)} status: '${health}'`)
    .join(', ');
  return `${early ? 'failed early due to stalled resources' : 'timeout waiting for'}: [${list}]`;
}
