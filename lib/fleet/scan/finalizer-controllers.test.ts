import { expect, test } from 'vitest';
import type { KubeClient } from '../../kube/client';
import { CachedReads } from './cached-reads';
import { controllerOf } from './finalizer-controllers';

const SECRETS = 'externalsecrets.external-secrets.io/externalsecret-cleanup';
const ACME = 'finalizer.acme.cert-manager.io';
const CNPG = 'cnpg.io/deleteDatabase';

const deployment = (name: string, availableReplicas?: number, application?: string) => ({
  metadata: { namespace: 'ops', name, labels: { 'app.kubernetes.io/name': application } },
  status: { availableReplicas },
});

test.each([
  [SECRETS, [deployment('external-secrets-operator', 1)], 'running'],
  [SECRETS, [deployment('external-secrets'), deployment('eso-cert-controller', 1, 'external-secrets')], 'not-running'],
  [CNPG, [deployment('postgres-operator', 1)], 'unknown'],
  [CNPG, [deployment('postgres-operator', 1, 'cloudnative-pg')], 'running'],
  [CNPG, [deployment('cnpg-pooler-rw', 1)], 'unknown'],
  [ACME, [deployment('cert-manager-istio-csr', 1)], 'unknown'],
  [ACME, [deployment('cert-manager-istio-csr', 1), deployment('cert-manager')], 'not-running'],
  ['cephcluster.ceph.rook.io', [], 'not-running'],
])('the controller of %s among %j is %s', async (finalizer, all, state) => {
  const client = {
    async *list(_path: string, { fieldSelector }: { fieldSelector?: string }) {
      yield { items: all.filter(({ metadata }) => !fieldSelector || fieldSelector.endsWith(`=${metadata.name}`)) };
    },
  };
  const lookups = new CachedReads(client as unknown as KubeClient, new AbortController().signal);
  expect((await controllerOf(lookups, 'folly', finalizer)).state).toBe(state);
});
