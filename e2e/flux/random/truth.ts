/** What is on the cluster, read without Headway. */
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { conditionOf } from '../../../lib/demo/controllers/flux-api';
import type { CaseCluster } from '../support/case-cluster';
import { eventually } from '../support/eventually';
import { typeOf } from '../support/kinds';
import { PLACES, type Place } from './repository';

const KINDS = ['GitRepository', 'HelmChart', 'Kustomization', 'HelmRelease', 'Deployment', 'ConfigMap'].map(typeOf);
const QUIET_MS = 400;

export interface Truth {
  /** The number of the commit that each place has; null where its object is not there. */
  numbers: Record<Place, number | null>;
  rolledOut: Record<Place, boolean>;
  /** Every Flux object is Ready on its present spec and on the newest commit, and none is suspended. */
  fluxIsWell: boolean;
  /** A controller is at work, or has yet to begin. */
  busy: boolean;
}

export async function truthOf(cluster: CaseCluster, head: string): Promise<Truth> {
  const objects = await cluster.list(KINDS);
  const byPlace = <T>(read: (object) => T) =>
    Object.fromEntries(
      Object.entries(PLACES).map(([place, id]) => [
        place,
        read(objects.find(({ kind, metadata }) => `${kind}/${metadata.name}` === id)),
      ]),
    ) as Record<Place, T>;
  const flux = objects.filter(({ apiVersion }) => apiVersion.includes('fluxcd.io'));
  const held = flux.find(({ kind }) => kind === 'GitRepository')?.status.artifact?.revision;
  const stateOf = (object) => {
    const { kind, spec, metadata, status } = object;
    const ready = conditionOf(object, 'Ready');
    const revision = kind === 'Kustomization' ? status?.lastAppliedRevision : held;
    if (spec.suspend) return 'unwell';
    if (ready?.observedGeneration !== metadata.generation || ready.status === 'Unknown') return 'busy';
    if (ready.status === 'True') return conditionOf(object, 'Reconciling') || revision !== held ? 'busy' : 'well';
    const dependency =
      ready.reason === 'DependencyNotReady' && flux.find((each) => each.metadata.name === spec.dependsOn[0].name);
    return dependency && stateOf(dependency) !== 'unwell' ? 'busy' : 'unwell';
  };
  const states = flux.map(stateOf);
  return {
    numbers: byPlace((object) => {
      const text = object?.data?.tag ?? object?.spec?.template.spec.containers[0].image;
      return text ? Number(text.split('.').at(-1)) : null;
    }),
    rolledOut: byPlace((object) => {
      if (object?.kind !== 'Deployment') return object !== undefined;
      const { observedGeneration, replicas, updatedReplicas, availableReplicas } = object.status;
      return (
        observedGeneration === object.metadata.generation &&
        [replicas, updatedReplicas, availableReplicas].every((n) => n === 1)
      );
    }),
    fluxIsWell: held?.endsWith(head) && states.every((state) => state === 'well'),
    busy: states.includes('busy'),
  };
}

/** The truth, once it has stopped changing. */
export function quietTruthOf(cluster: CaseCluster, head: string): Promise<Truth> {
  return eventually(async () => {
    const before = await truthOf(cluster, head);
    await sleep(QUIET_MS);
    expect(before.busy, JSON.stringify(before)).toBe(false);
    expect(await truthOf(cluster, head)).toEqual(before);
    return before;
  });
}
