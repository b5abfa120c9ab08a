import type { Cluster } from '../api/cluster';
import type { Ref } from '../api/ref';
import { FLUX_KINDS } from '../flux/kinds';
import { normalise } from '../flux/normalise';
import type { FluxObject } from '../flux/object';
import type { JsonObject } from '../formats/json';
import { Fleet, type FleetAnalysers } from './fleet';

export const revisionOf = (digit: string): string => `main@sha1:${digit.repeat(40)}`;

export const refTo = (name: string, kind = 'Kustomization', cluster = 'folly'): Ref => ({
  cluster,
  kind,
  namespace: 'flux-system',
  name,
});

export const connected = (name: string, more: Partial<Cluster> = {}): Cluster => ({
  name,
  server: `https://${name}.example.com`,
  state: 'connected',
  problem: null,
  lastSeenAt: null,
  kubeconfig: null,
  uid: name,
  synced: true,
  warnings: [],
  kinds: FLUX_KINDS.map(({ kind }) => ({ kind, version: 'v1', mode: 'watch', namespaces: null })),
  controllers: null,
  fluxVersion: null,
  kubernetesVersion: null,
  credentialsExpireAt: null,
  ...more,
});

export interface Draft {
  cluster?: string;
  /** Ready's status, reason and message. */
  ready?: [string, string, string?] | null;
  dependsOn?: string[];
  conditions?: JsonObject[];
  metadata?: JsonObject;
  spec?: JsonObject;
  status?: JsonObject;
}

/** For tests: an object as it would come from a cluster, Ready unless told otherwise. */
export function objectOf(kind: string, name: string, draft: Draft = {}): FluxObject {
  const { cluster = 'folly', ready = ['True', 'Succeeded'], dependsOn = [], conditions = [] } = draft;
  const [status, reason, message = reason] = ready ?? [];
  const applier = kind === 'Kustomization';
  return normalise(cluster, kind, {
    metadata: { name, namespace: 'flux-system', uid: `${cluster}-${name}`, generation: 1, ...draft.metadata },
    spec: {
      interval: '10m',
      dependsOn: dependsOn.map((each) => ({ name: each })),
      ...(applier && { sourceRef: { kind: 'GitRepository', name: 'infra' } }),
      ...draft.spec,
    },
    status: {
      observedGeneration: 1,
      conditions: [
        ...(ready ? [{ type: 'Ready', status, reason, message, observedGeneration: 1 }] : []),
        ...conditions,
      ],
      ...(applier ? { lastAppliedRevision: revisionOf('a') } : { artifact: { revision: revisionOf('a') } }),
      ...draft.status,
    },
  }) as FluxObject;
}

/** For tests: folly and offsite, each with the source `infra`; `put` assesses at once. */
export function testFleet(analysers?: FleetAnalysers): { fleet: Fleet; put(...objects: FluxObject[]): void } {
  const error = (details: unknown): never => {
    throw (details as { err: unknown }).err;
  };
  const fleet = new Fleet({ error }, analysers);
  const put = (...objects: FluxObject[]): void => {
    for (const object of objects) fleet.upsert(object);
    fleet.flush();
  };
  for (const cluster of ['folly', 'offsite']) {
    fleet.setCluster(connected(cluster));
    put(objectOf('GitRepository', 'infra', { cluster }));
  }
  return { fleet, put };
}
