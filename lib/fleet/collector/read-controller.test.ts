import { expect, it } from 'vitest';
import { readController } from './read-controller';

const deployment = (name: string, args: string[] = [], status: object = { availableReplicas: 1 }, replicas = 1) => ({
  metadata: { name, namespace: 'flux-system', labels: { 'app.kubernetes.io/version': '2.8.8' } },
  spec: {
    replicas,
    template: {
      spec: {
        containers: [
          { name: 'sidecar', image: 'agent:9' },
          { name: 'manager', image: `registry.example:5000/fluxcd/${name}:v1.5.5@sha256:abc`, args },
        ],
      },
    },
  },
  status,
});

it("reads the controller's own version and Flux's", () => {
  expect(readController(deployment('helm-controller'))).toMatchObject({
    controller: { ready: true, version: 'v1.5.5', message: null },
    fluxVersion: 'v2.8.8',
  });
  expect(readController(deployment('flux-operator'))?.fluxVersion).toBeNull();
});

it('knows shards, and nothing else', () => {
  expect(readController(deployment('helm-controller-shard1'))).not.toBeNull();
  expect(readController(deployment('ingress-controller'))).toBeNull();
});

it.each([
  [[], null, false],
  [['--default-service-account=flux-applier', '--no-cross-namespace-refs=true'], 'flux-applier', true],
  [['--no-cross-namespace-refs', '--default-service-account', 'tenant'], 'tenant', true],
  [['--no-cross-namespace-refs', '--no-cross-namespace-refs=false', '--default-service-account='], null, false],
])('reads the flags %j', (args, defaultServiceAccount, noCrossNamespaceRefs) => {
  expect(readController(deployment('helm-controller', args))?.controller).toMatchObject({
    defaultServiceAccount,
    noCrossNamespaceRefs,
  });
});

it('says why a controller is down', () => {
  const conditions = [{ type: 'ReplicaFailure', status: 'True', message: 'exceeded quota' }];
  expect(readController(deployment('helm-controller', [], { conditions }))?.controller).toMatchObject({
    ready: false,
    message: '0 of 1 replicas are available. exceeded quota',
  });
  expect(readController(deployment('helm-controller', [], {}, 0))?.controller.message).toBe('Scaled to zero replicas.');
});
