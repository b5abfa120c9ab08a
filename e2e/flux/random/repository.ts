/** A repository in which each commit writes its own number into one place, so that a cluster shows which it runs. */
import type { Driver } from '../support/driver';
import {
  chartFiles,
  configMap,
  dependsOn,
  deployment,
  GIT_SOURCE,
  helmRelease,
  image,
  MISSING,
  under,
  yaml,
} from '../support/manifests';

/** Where each number ends up. */
export const PLACES = {
  /** Through `postBuild.substituteFrom`. */
  variable: 'Deployment/web',
  manifest: 'Deployment/api',
  /** Beside a file that may not be YAML. */
  build: 'ConfigMap/build',
  /** Through `valuesFrom`. */
  values: 'Deployment/db',
  release: 'Deployment/cache',
  chart: 'ConfigMap/cache-chart',
  /** Through a child Kustomization's own spec. */
  child: 'ConfigMap/child',
};
export type Place = keyof typeof PLACES;

export interface Shape {
  wait: boolean;
  ordered: boolean;
  reconcileStrategy: string;
}

export interface Edit {
  number: number;
  /** An image that does not exist, a file that is not YAML, a misspelt dependency, or a chart without a new version. */
  broken: boolean;
}

const reading = (kind: string, name: string) => [{ kind, name }];

export function filesOf(
  t: Driver,
  shape: Shape,
  place: Place,
  { number, broken }: Edit,
): Record<string, string | null> {
  const tag = `3.${number}`;
  const order = shape.ordered ? dependsOn('config') : {};
  switch (place) {
    case 'variable':
      return { 'config/variables.yaml': yaml(configMap('variables', { TAG: `v${tag}` })) };
    case 'manifest': {
      const name = broken ? `${MISSING.repository}:${tag}` : image(tag);
      return { 'apps/api.yaml': yaml(deployment('api', name, { progressDeadlineSeconds: broken ? 2 : 600 })) };
    }
    case 'build':
      return {
        'apps/build.yaml': yaml(configMap('build', { tag })),
        'apps/typo.yaml': broken ? 'kind: [' : yaml(configMap('typo')),
      };
    case 'values':
      return { 'config/values.yaml': yaml(configMap('values', { 'values.yaml': yaml({ image: { tag } }) })) };
    case 'release': {
      const chart = {
        spec: { chart: './charts/cache', reconcileStrategy: shape.reconcileStrategy, sourceRef: GIT_SOURCE },
      };
      const values = { image: { tag, ...(broken && { repository: MISSING.repository }) } };
      const waiting = shape.wait ? { timeout: broken ? '2s' : '5m' } : { upgrade: { disableWait: true } };
      return { 'releases/cache.yaml': yaml(helmRelease('cache', { chart, values, ...waiting })) };
    }
    case 'chart': {
      const files = {
        ...chartFiles(`1.0.${number}`),
        'templates/number.yaml': yaml(configMap('cache-chart', { tag })),
      };
      return under('charts/cache', broken ? { 'templates/number.yaml': files['templates/number.yaml'] } : files);
    }
    case 'child': {
      const postBuild = { substitute: { CHILD: `v${tag}` }, substituteFrom: reading('ConfigMap', 'variables') };
      const spec = { postBuild, wait: shape.wait, retryInterval: '1h', ...(broken ? dependsOn('confg') : order) };
      return { 'root/apps.yaml': yaml(t.kustomization('apps', spec)) };
    }
  }
}

/** All but the Kustomization `root`, which applies the others. */
export const firstFiles = (t: Driver, shape: Shape) => ({
  'root/config.yaml': yaml(t.kustomization('config')),
  'root/releases.yaml': yaml(t.kustomization('releases', dependsOn('config'))),
  'apps/web.yaml': yaml(deployment('web', image(`\${TAG}`)), configMap('child', { tag: `\${CHILD}` })),
  'releases/db.yaml': yaml(helmRelease('db', { valuesFrom: reading('ConfigMap', 'values') })),
  ...Object.assign(
    {},
    ...Object.keys(PLACES).map((place) => filesOf(t, shape, place as Place, { number: 0, broken: false })),
  ),
});
