/** What the cases push and apply. Nothing names a namespace, since each case has its own. */
import { stringify } from 'yaml';
import { typeOf } from './kinds';

/** Small images that exist, since the suite also runs on clusters with nodes. */
export const image = (tag: string) => `registry.k8s.io/pause:${tag}`;
export const SHELL_IMAGE = 'registry.k8s.io/e2e-test-images/busybox:1.36.1-1';
export const MISSING = { repository: 'registry.invalid/web', tag: '2.0' };
export const MISSING_IMAGE = `${MISSING.repository}:${MISSING.tag}`;

export const object = (kind: string, name: string, fields: object = {}, metadata: object = {}) => ({
  ...typeOf(kind),
  metadata: { name, ...metadata },
  ...fields,
});

export const yaml = (...objects: object[]) =>
  objects.map((each) => stringify(each, { aliasDuplicateObjects: false, lineWidth: 0 })).join('---\n');

export const configMap = (name: string, data: object = {}, metadata: object = {}) =>
  object('ConfigMap', name, { data }, metadata);

export const service = (name: string) => object('Service', name, { spec: { ports: [{ port: 80 }] } });

export const claim = (name: string, metadata: object = {}) =>
  object(
    'PersistentVolumeClaim',
    name,
    { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Mi' } } } },
    metadata,
  );

/** The part of a Deployment that says which image it runs. */
export const running = (name: string) => ({ spec: { template: { spec: { containers: [{ image: name }] } } } });

export function deployment(name: string, imageName: string, spec: object = {}) {
  const labels = { app: name };
  const template = { metadata: { labels }, spec: { containers: [{ name: 'app', image: imageName }] } };
  return object('Deployment', name, { spec: { replicas: 1, selector: { matchLabels: labels }, template, ...spec } });
}

export const GIT_SOURCE = { kind: 'GitRepository', name: 'infra' };

export const dependsOn = (...names: string[]) => ({ dependsOn: names.map((name) => ({ name })) });

/** Installs the chart `web` from the HelmRepository `charts`, unless `spec` names another. */
export function helmRelease(name: string, spec: Record<string, unknown> = {}) {
  const chart = { spec: { chart: 'web', version: '1.x', sourceRef: { kind: 'HelmRepository', name: 'charts' } } };
  return object('HelmRelease', name, { spec: { interval: '1h', ...(!spec.chartRef && { chart }), ...spec } });
}

export const jobPod = (command: string) => ({
  restartPolicy: 'Never',
  containers: [{ name: 'run', image: SHELL_IMAGE, command: [command] }],
});

export const job = (name: string, command: string, spec: object = {}, metadata: object = {}) =>
  object('Job', name, { spec: { backoffLimit: 0, template: { spec: jobPod(command) }, ...spec } }, metadata);

const hook = (events: string) => ({ annotations: { 'helm.sh/hook': events } });

/**
 * A chart's files. It renders a Deployment and the objects in the value `extra`. The values `hook` and `test` add a
 * hook's Job and a test's Pod, and name the command that these run: `true` or `false`.
 */
export function chartFiles(version: string, tag = '3.9'): Record<string, string> {
  const name = '{{ .Release.Name }}';
  const when = (value: string, manifest: object) => `{{- if .Values.${value} }}\n${yaml(manifest)}{{- end }}\n`;
  const web = deployment(name, '{{ .Values.image.repository }}:{{ .Values.image.tag }}');
  return {
    'Chart.yaml': yaml({ apiVersion: 'v2', name: 'web', version }),
    'values.yaml': yaml({ image: { repository: 'registry.k8s.io/pause', tag }, minReadySeconds: 0 }),
    'templates/deployment.yaml': `${yaml(web)}  minReadySeconds: {{ .Values.minReadySeconds }}\n`,
    'templates/extra.yaml': '{{- range .Values.extra }}\n---\n{{ toYaml . }}\n{{- end }}\n',
    'templates/hook.yaml': when(
      'hook',
      job(`${name}-migrate`, '{{ .Values.hook }}', {}, hook('pre-install,pre-upgrade')),
    ),
    'templates/test.yaml': when(
      'test',
      object('Pod', `${name}-test`, { spec: jobPod('{{ .Values.test }}') }, hook('test')),
    ),
  };
}

export const under = (folder: string, files: Record<string, string>) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
