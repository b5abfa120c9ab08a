import { expect } from 'vitest';
import { type Cluster, type KubeObject, NO_KIND_MATCH, type ObjectType, refOf } from '../../../lib/demo/cluster';
import { conditionOf, type FluxObject, REQUESTED_AT } from '../../../lib/demo/controllers/flux-api';
import { eventually } from './eventually';
import { APPLIED_TYPES, FLUX_TYPES, typeOf } from './kinds';

export const ifServed =
  <T>(otherwise: T) =>
  (error: { reason?: string }): T => {
    if (error.reason !== NO_KIND_MATCH) throw error;
    return otherwise;
  };

/** A case's namespace on one cluster, read and changed without Headway. An id is `Kind/name` or `Kind/namespace/name`. */
export class CaseCluster {
  private requests = 0;

  constructor(
    readonly api: Cluster,
    readonly namespace: string,
  ) {}

  private refOf(id: string) {
    const [kind, ...place] = id.split('/');
    return { ...typeOf(kind), namespace: place.at(-2) ?? this.namespace, name: place.at(-1) };
  }

  async apply(...objects: KubeObject[]) {
    for (const object of objects) {
      await this.api.apply(
        { ...object, metadata: { namespace: this.namespace, ...object.metadata } },
        { manager: 'suite' },
      );
    }
  }

  get(id: string) {
    return this.api.get(this.refOf(id)) as Promise<FluxObject | null>;
  }

  async patch(id: string, patch: object, manager = 'suite') {
    expect(await this.api.patch(this.refOf(id), patch, { manager }), `${id} exists`).not.toBeNull();
  }

  delete(id: string) {
    return this.api.delete(this.refOf(id));
  }

  async list(types: ObjectType[], namespace = this.namespace) {
    return (await Promise.all(types.map((type) => this.api.list(type, namespace).catch(ifServed([]))))).flat();
  }

  /** Waits until the object has these fields, or for null until it is gone. */
  async has(id: string, fields: object | null) {
    await eventually(async () => {
      const live = await this.get(id);
      if (fields) expect(live, `${id} on ${this.api.name}`).toMatchObject(fields);
      else expect(live, `${id} on ${this.api.name}`).toBeNull();
    });
  }

  /** Waits for a run at the current generation to end with this reason. `mark` is text that the status must hold. */
  async reaches(id: string, reason: string, mark = '') {
    await eventually(async () => {
      const live = await this.get(id);
      const status = JSON.stringify(live?.status);
      const about = `${id} on ${this.api.name}: ${status}`;
      const decisive = conditionOf(live, 'Stalled')?.reason === reason ? 'Stalled' : 'Ready';
      expect(conditionOf(live, decisive), about).toMatchObject({
        reason,
        observedGeneration: live?.metadata.generation,
      });
      if (conditionOf(live, 'Ready').status === 'True') expect(conditionOf(live, 'Reconciling'), about).toBeUndefined();
      expect(status).toContain(mark);
    });
  }

  /** Waits until a Deployment's present spec has rolled out. */
  async rollsOut(id: string) {
    await eventually(async () => {
      const { metadata, spec, status } = (await this.api.get(this.refOf(id))) ?? {};
      const wanted = spec?.replicas || undefined;
      const { observedGeneration, replicas, updatedReplicas, availableReplicas } = status ?? {};
      expect([observedGeneration, replicas, updatedReplicas, availableReplicas], `${id} on ${this.api.name}`).toEqual([
        metadata?.generation ?? 1,
        wanted,
        wanted,
        wanted,
      ]);
    });
  }

  /** Asks for a run as `flux reconcile` does, and waits for its end. */
  async reconcile(id: string) {
    const token = `suite-${++this.requests}`;
    await this.patch(id, { metadata: { annotations: { [REQUESTED_AT]: token } } }, 'flux');
    await this.has(id, { status: { lastHandledReconcileAt: token } });
  }

  /** Waits until Flux has done with every deletion. Each can begin others, so one calm look is not enough. */
  async deletionsEnd() {
    let calm = 0;
    await eventually(async () => {
      const deleting = (await this.list(FLUX_TYPES)).filter(({ metadata }) => metadata.deletionTimestamp);
      calm = deleting.length > 0 ? 0 : calm + 1;
      expect(calm, `still being deleted: ${deleting.map(({ metadata }) => metadata.name)}`).toBeGreaterThan(2);
    });
  }

  /** The ids of what stays. An object that is being deleted counts as gone. */
  async contents() {
    const objects = await this.list([...FLUX_TYPES, ...APPLIED_TYPES]);
    return objects
      .filter(({ metadata }) => !metadata.deletionTimestamp && !metadata.name.startsWith('sh.helm.release.'))
      .map(({ kind, metadata }) => `${kind}/${metadata.name}`);
  }

  /** Empties the namespace at once, so that the next case starts on a quiet cluster, and then deletes it. */
  async remove() {
    const types = [...FLUX_TYPES, ...APPLIED_TYPES.filter(({ kind }) => kind !== 'ServiceAccount')];
    await this.api.delete({ ...typeOf('Namespace'), name: this.namespace });
    await eventually(async () => {
      const left = (await this.list(types)).filter(({ metadata }) => metadata.name !== 'kube-root-ca.crt');
      for (const object of left) {
        await this.api.delete(refOf(object));
        await this.api.patch(refOf(object), { metadata: { finalizers: null } }, { manager: 'suite' });
      }
      expect(left).toEqual([]);
    });
  }
}
