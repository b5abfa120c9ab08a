import type { KubeObject } from '../../lib/demo/cluster';
import {
  configMap,
  dependsOn,
  gitRepository,
  helmRelease,
  helmRepository,
  kustomization,
  namespace,
} from '../../lib/demo/world/manifests';
import type { World } from '../../lib/demo/world/world';

/**
 * A few objects of each main kind, the same on every cluster. Nothing owns the Kustomizations, so a test may edit or
 * delete them. Returns what is to be applied by hand.
 */
export function starterFleet(world: World, cluster: string): KubeObject[] {
  const builds: Record<string, KubeObject[]> = {
    config: [configMap('cluster-settings', { CLUSTER: cluster }), helmRepository('charts')],
    monitoring: [namespace('monitoring'), helmRelease('monitoring/prometheus', { version: '27.1.0' })],
    apps: [namespace('apps'), configMap('apps/settings'), helmRelease('apps/podinfo', { version: '6.x' })],
  };
  for (const [name, manifests] of Object.entries(builds))
    world.build({ cluster, kind: 'Kustomization', name }, manifests);
  const path = (name: string): string => `./clusters/${cluster}/${name}`;
  return [
    gitRepository('infra', { interval: cluster === 'offsite' ? '5m' : '1h' }),
    kustomization('config', { path: path('config') }),
    kustomization('monitoring', { path: path('monitoring'), ...dependsOn('config') }),
    kustomization('apps', { path: path('apps'), ...dependsOn('monitoring') }),
  ];
}
