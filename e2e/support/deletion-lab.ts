import { exec } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import type { Leftover, Terminating } from '../../lib/api/deletion';
import type { Incident } from '../../lib/api/incident';
import type { Ref } from '../../lib/api/ref';
import type { KubeObject } from '../../lib/demo/cluster';
import { gitRepository, helmRelease, helmRepository, kustomization, manifest } from '../../lib/demo/world/manifests';
import type { JsonObject } from '../../lib/formats/json';
import { tool } from '../lab/binaries';
import { installCrds, openCrd } from '../lab/crds';
import { startLab } from '../lab/lab';
import { serveInProcess } from './headway';

export const HOLD = 'example.com/hold';

/** `Kind/namespace/name`, or `Kind/name` for a cluster-scoped object. */
export const idOf = ({ kind, namespace, name }: Ref): string => [kind, namespace, name].filter(Boolean).join('/');

export const withMetadata = (object: KubeObject, metadata: JsonObject): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, ...metadata },
});

export const held = (object: KubeObject, ...finalizers: string[]): KubeObject =>
  withMetadata(object, { finalizers: finalizers.length > 0 ? finalizers : [HOLD] });

export const clusterScoped = (apiVersion: string, kind: string, name: string, fields: JsonObject = {}): KubeObject => ({
  apiVersion,
  kind,
  metadata: { name },
  ...fields,
});

export const claim = (id: string): KubeObject =>
  manifest('v1', 'PersistentVolumeClaim', id, {
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });

export const pod = (id: string, spec: JsonObject): KubeObject =>
  manifest('v1', 'Pod', id, { spec: { containers: [{ name: 'app', image: 'registry.example.com/app:1' }], ...spec } });

/** One cluster with the real kube-controller-manager, and Headway beside it, quick to call an object stuck. */
export async function startDeletionLab() {
  const lab = await startLab({
    clusters: ['folly'],
    controllerManager: true,
    starter: false,
    events: false,
    users: { tenant: [] },
  });
  const folly = lab.cluster('folly');
  await folly.apply([gitRepository('infra'), helmRepository('charts')]);
  for (const id of ['GitRepository/infra', 'HelmRepository/charts']) await folly.ready(id);
  const headway = await serveInProcess({ kubeconfig: [lab.kubeconfig], stuckAfter: '1s', sweepInterval: '2s' });

  async function first<T>(list: string, passes: (item: T) => unknown): Promise<T> {
    const { items } = await headway.waitFor(`${list}?limit=1000`, (answer) => answer.items.some(passes), 90_000);
    return items.find(passes);
  }

  return {
    lab,
    folly,
    headway,
    /** Waits until the object is stuck of this cause. */
    stuck: (id: string, cause: string) =>
      first<Terminating>('terminating', (item) => idOf(item) === id && item.stuck && item.diagnosis?.cause === cause),
    terminating: (id: string) => first<Terminating>('terminating', (item) => idOf(item) === id),
    leftover: (id: string) => first<Leftover>('leftovers', (item) => idOf(item) === id),
    incident: (cause: string, root: string) =>
      first<Incident>('incidents', (item) => item.cause === cause && idOf(item.root) === root),
    cleared: (list: 'terminating' | 'leftovers', id: string) =>
      headway.waitFor(`${list}?limit=1000`, ({ items }) => !items.map(idOf).includes(id), 90_000),
    /** Builds these manifests with a Kustomization in flux-system, new or not. */
    async deliver(name: string, manifests: KubeObject[], spec: JsonObject = {}) {
      lab.world.build(`Kustomization/flux-system/${name}`, manifests);
      await folly.apply(kustomization(name, spec));
      return folly.reconcile(`Kustomization/${name}`);
    },
    async install(id: string, spec: JsonObject = {}, objects?: KubeObject[]) {
      if (objects) lab.world.registry.publishChart(id.split('/')[1] ?? id, '1.0.0', { render: () => objects });
      await folly.apply(helmRelease(id, spec));
      await folly.ready(`HelmRelease/${id}`);
    },
    define: (group: string, kind: string) =>
      installCrds(folly.server.request, [openCrd({ group, kind, plural: `${kind.toLowerCase()}s` })]),
    /** Runs a command as someone who copied it would. */
    async paste(command: string | null | undefined) {
      const PATH = `${path.dirname(await tool('kubectl'))}${path.delimiter}${process.env.PATH}`;
      const env = { ...process.env, PATH, HOME: lab.dir, KUBECONFIG: lab.kubeconfig };
      return (await promisify(exec)(command ?? 'false', { env })).stdout;
    },
    async stop() {
      await headway.stop();
      await lab.stop();
    },
  };
}

export type DeletionLab = Awaited<ReturnType<typeof startDeletionLab>>;
