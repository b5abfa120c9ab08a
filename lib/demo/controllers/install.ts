/** The Deployments that a Flux installation shows in its namespace. They run nothing: the stand-in does the work. */
import type { KubeObject } from '../cluster';
import { deployment, namespace } from '../world/manifests';
import type { Context } from './context';
import type { ControllerName } from './flux-api';
import { rollOut } from './workloads';

const FLUX_NAMESPACE = 'flux-system';

const VERSIONS: Record<ControllerName, string> = {
  'source-controller': 'v1.8.5',
  'kustomize-controller': 'v1.8.5',
  'helm-controller': 'v1.5.5',
};

export const CONTROLLERS = Object.keys(VERSIONS) as ControllerName[];

/** The flags with which Azure's extension, among others, locks tenants in. */
export const MULTI_TENANT_ARGS = ['--no-cross-namespace-refs=true', '--default-service-account=flux-applier'];

const LABELS = {
  'app.kubernetes.io/instance': FLUX_NAMESPACE,
  'app.kubernetes.io/part-of': 'flux',
  'app.kubernetes.io/version': 'v2.8.8',
};

export interface ControllerOptions {
  replicas?: number;
  /** More flags for kustomize-controller and helm-controller. */
  args?: string[];
}

function controllerDeployment(name: ControllerName, { replicas = 1, args = [] }: ControllerOptions): KubeObject {
  const storage = [
    '--storage-path=/data',
    '--storage-adv-addr=source-controller.$(RUNTIME_NAMESPACE).svc.cluster.local.',
  ];
  const common = ['--watch-all-namespaces=true', '--log-level=info', '--log-encoding=json', '--enable-leader-election'];
  const manifest = deployment(`${FLUX_NAMESPACE}/${name}`, `ghcr.io/fluxcd/${name}:${VERSIONS[name]}`, {
    replicas,
    labels: { app: name },
    container: { name: 'manager', args: [...common, ...(name === 'source-controller' ? storage : args)] },
  });
  const labels = { ...LABELS, 'app.kubernetes.io/component': name, 'control-plane': 'controller' };
  return { ...manifest, metadata: { ...manifest.metadata, labels } };
}

export async function installController(
  context: Context,
  name: ControllerName,
  options: ControllerOptions,
): Promise<void> {
  await rollOut(context, await context.cluster.apply(controllerDeployment(name, options), { manager: 'flux' }));
}

export async function installFlux(context: Context, options: ControllerOptions = {}): Promise<void> {
  await context.cluster.apply(namespace(FLUX_NAMESPACE, LABELS), { manager: 'flux' });
  await Promise.all(CONTROLLERS.map((name) => installController(context, name, options)));
}
