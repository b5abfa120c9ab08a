import { execFile } from 'node:child_process';
import path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { type KubeObject, type ObjectRef, refOf } from '../../lib/demo/cluster';
import type { Timing } from '../../lib/demo/controllers/context';
import {
  type ControllerName,
  conditionOf,
  FLUX_KINDS,
  type FluxObject,
  FORCE_AT,
  isFluxKind,
  REQUESTED_AT,
  RESET_AT,
  sourceOf,
} from '../../lib/demo/controllers/flux-api';
import { type ControllerOptions, installController } from '../../lib/demo/controllers/install';
import { StandIn } from '../../lib/demo/controllers/stand-in';
import { namespace } from '../../lib/demo/world/manifests';
import { type Failure, parseTarget, type World } from '../../lib/demo/world/world';
import type { JsonObject } from '../../lib/formats/json';
import { type Tool, tool } from './binaries';
import type { LabCluster } from './control-plane';
import { HttpCluster } from './http-cluster';
import { until } from './until';

/** `Kind/name` (in flux-system, or cluster-scoped), `Kind/namespace/name`, a manifest, or a full reference. */
export type Named = string | ObjectRef | KubeObject;

export interface Output {
  code: number;
  stdout: string;
  stderr: string;
}

const BUILT_IN_VERSIONS: [RegExp, string][] = [
  [/^(Deployment|ReplicaSet|StatefulSet|DaemonSet)$/, 'apps/v1'],
  [/^(Job|CronJob)$/, 'batch/v1'],
  [/^(Cluster)?Role(Binding)?$/, 'rbac.authorization.k8s.io/v1'],
  [/^CustomResourceDefinition$/, 'apiextensions.k8s.io/v1'],
  [/^APIService$/, 'apiregistration.k8s.io/v1'],
];

function resolve(named: Named): ObjectRef {
  if (typeof named !== 'string') return 'metadata' in named ? refOf(named) : named;
  const { kind, namespace, name } = parseTarget(named);
  const builtIn = BUILT_IN_VERSIONS.find(([kinds]) => kinds.test(kind))?.[1] ?? 'v1';
  return { apiVersion: isFluxKind(kind) ? FLUX_KINDS[kind].apiVersion : builtIn, kind, namespace, name };
}

export const parseManifests = (yaml: string): KubeObject[] =>
  parseAllDocuments(yaml).flatMap((document) => {
    if (document.errors[0]) throw document.errors[0];
    return document.toJS() ?? [];
  });

function isSettled(object: FluxObject): boolean {
  const requested = object.metadata.annotations?.[REQUESTED_AT];
  if (object.spec.type === 'oci') return true;
  if (requested && requested !== object.status?.lastHandledReconcileAt) return false;
  const ready = conditionOf(object, 'Ready');
  if (object.spec.suspend) return true;
  const inProgress = ready?.status === 'True' && conditionOf(object, 'Reconciling');
  return ready?.observedGeneration === object.metadata.generation && ready?.status !== 'Unknown' && !inProgress;
}

/** One cluster of the lab: its API server, its stand-in controllers, and what a test does to them. */
export class FluxCluster {
  readonly name: string;
  readonly api: HttpCluster;
  readonly standIn: StandIn;
  /** Passes that threw. A healthy lab has none. */
  readonly errors: string[] = [];
  private requests = 0;

  constructor(
    readonly server: LabCluster,
    private readonly lab: {
      kubeconfig: string;
      dir: string;
      world: World;
      timing: Timing;
      events: boolean;
      now(): number;
    },
  ) {
    this.name = server.name;
    this.api = new HttpCluster(server);
    const onError = (error: unknown, key: string): void => void this.errors.push(`${key}: ${error}`);
    this.standIn = new StandIn({ ...lab, cluster: this.api, onError });
  }

  /** Applies manifests or YAML in order, creating namespaces as needed. */
  async apply(manifests: string | KubeObject | KubeObject[], manager = 'lab'): Promise<void> {
    const objects = typeof manifests === 'string' ? parseManifests(manifests) : [manifests].flat();
    for (const name of new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))) {
      if (!(await this.api.get(refOf(namespace(name)))))
        await this.api.apply(namespace(name), { manager: 'lab-namespaces' });
    }
    for (const object of objects) this.standIn.context.wrote(await this.api.apply(object, { manager }));
  }

  /** The object, or null. */
  find<Shape extends KubeObject = FluxObject>(named: Named): Promise<Shape | null> {
    return this.api.get(resolve(named)) as Promise<Shape | null>;
  }

  async get<Shape extends KubeObject = FluxObject>(named: Named): Promise<Shape> {
    return (await this.find<Shape>(named)) ?? Promise.reject(new Error(`${this.name} has no ${JSON.stringify(named)}`));
  }

  /** A JSON merge patch, by default as the flux CLI's field manager. */
  async patch(
    named: Named,
    patch: JsonObject,
    options: { manager?: string; subresource?: 'status' } = {},
  ): Promise<void> {
    const patched = await this.api.patch(resolve(named), patch, { manager: 'flux', ...options });
    if (!patched) throw new Error(`${this.name} has no ${JSON.stringify(named)}`);
    this.standIn.context.wrote(patched);
  }

  /** Asks for deletion and does not wait. */
  delete(named: Named, propagation?: 'Background' | 'Foreground' | 'Orphan'): Promise<void> {
    return this.api.delete(resolve(named), propagation);
  }

  async waitFor<Shape extends KubeObject = FluxObject>(
    named: Named,
    holds: (object: Shape) => unknown,
  ): Promise<Shape> {
    let last: Shape | null = null;
    const probe = async (): Promise<Shape | null> => {
      last = await this.find<Shape>(named);
      return last && holds(last) ? last : null;
    };
    const errors = (): string => this.errors.slice(-3).join('\n');
    return until(
      probe,
      () => `${JSON.stringify(named)} on ${this.name}; status ${JSON.stringify(last?.status)}\n${errors()}`,
    );
  }

  /** Waits until Flux has a verdict, good or bad, on the current generation and the latest request. */
  settled(named: Named): Promise<FluxObject> {
    return this.waitFor(named, isSettled);
  }

  ready(named: Named): Promise<FluxObject> {
    return this.waitFor(named, (object) => isSettled(object) && conditionOf(object, 'Ready')?.status === 'True');
  }

  async gone(named: Named): Promise<void> {
    await until(async () => !(await this.find(named)), `${JSON.stringify(named)} to leave ${this.name}`);
  }

  /** Requests a reconciliation as the flux CLI does, and returns the object once it has been handled. */
  async reconcile(
    named: Named,
    options: { withSource?: boolean; force?: boolean; reset?: boolean } = {},
  ): Promise<FluxObject> {
    const source = options.withSource ? sourceOf(await this.get(named)) : null;
    const sourceId = source && `${source.kind}/${source.namespace}/${source.name}`;
    if (sourceId && (await this.get(sourceId)).spec.type !== 'oci')
      await this.reconcile(sourceId, { withSource: true });
    const at = `${new Date().toISOString().slice(0, -1)}${String(++this.requests).padStart(6, '0')}Z`;
    const annotations = {
      [REQUESTED_AT]: at,
      ...(options.force && { [FORCE_AT]: at }),
      ...(options.reset && { [RESET_AT]: at }),
    };
    await this.patch(named, { metadata: { annotations } });
    return this.settled(named);
  }

  /** Makes an object fail from now on, runs it, and returns it failed. `world.fix` ends the fault without running it. */
  async break(named: Named, failure: Failure): Promise<FluxObject> {
    const { kind, namespace, name } = resolve(named);
    this.lab.world.fail({ cluster: this.name, kind, namespace, name }, failure);
    return this.reconcile(named, { force: kind === 'HelmRelease' });
  }

  /** Ends the fault and runs the object again. */
  async mend(named: Named): Promise<FluxObject> {
    const { kind, namespace, name } = resolve(named);
    this.lab.world.fix({ cluster: this.name, kind, namespace, name });
    return this.reconcile(named, { reset: kind === 'HelmRelease' });
  }

  /** Scales a controller's Deployment and sets its flags. At zero replicas the controller stops working. */
  async setController(name: ControllerName, options: ControllerOptions): Promise<void> {
    this.standIn.setRunning(name, options.replicas !== 0);
    await installController(this.standIn.context, name, options);
  }

  kubectl(...args: string[]): Promise<Output> {
    return this.run('kubectl', [`--context=${this.name}`, ...args]);
  }

  flux(...args: string[]): Promise<Output> {
    return this.run('flux', [`--context=${this.name}`, ...args]);
  }

  helm(...args: string[]): Promise<Output> {
    return this.run('helm', [`--kube-context=${this.name}`, ...args]);
  }

  private async run(name: Tool, args: string[]): Promise<Output> {
    const program = await tool(name);
    const { kubeconfig, dir } = this.lab;
    const env = { ...process.env, KUBECONFIG: kubeconfig, HOME: dir, KUBECACHEDIR: path.join(dir, 'kube-cache') };
    return new Promise((done) => {
      execFile(program, args, { env, maxBuffer: 2 ** 30 }, (error, stdout, stderr) =>
        done({ code: error ? Number(error.code) || 1 : 0, stdout, stderr }),
      );
    });
  }
}
