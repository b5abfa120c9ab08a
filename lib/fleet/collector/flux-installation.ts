import type { Controller } from '../../api/cluster';
import { record, records, text } from '../../formats/json';
import { pause } from '../../kube/backoff';
import type { KubeClient } from '../../kube/client';
import { hasStatus } from '../../kube/error';
import { resourcePath } from '../../kube/paths';
import { type Reflector, reflect } from '../../kube/reflector';
import { type FoundController, fluxVersionOf, OPERATOR, readController, VERSION_LABEL } from './read-controller';
import type { CollectorTimings } from './timings';

const DEPLOYMENTS = { group: 'apps', version: 'v1', plural: 'deployments' };
const KUSTOMIZATION_CRD =
  '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/kustomizations.kustomize.toolkit.fluxcd.io';
/** Wherever Flux is installed, one of these is. */
const USUAL_CONTROLLERS = ['source-controller', 'kustomize-controller', 'helm-controller', OPERATOR];
const USUAL_NAMESPACE = 'flux-system';

interface FluxNamespace {
  reflector: Reflector;
  /** Null until listed, and while forbidden. */
  found: Map<string, FoundController> | null;
}

async function findNamespaces(client: KubeClient, fallback: string[], signal: AbortSignal): Promise<string[]> {
  const search = async (name: string): Promise<string[]> => {
    // Version 0 is answered from the server's cache, which spares etcd a scan of every Deployment.
    const query = { fieldSelector: `metadata.name=${name}`, resourceVersion: '0' };
    const { items } = await client.get(resourcePath(DEPLOYMENTS), { query, signal });
    return records(items).flatMap(({ metadata }) => text(record(metadata).namespace) ?? []);
  };
  const found: string[] = [];
  try {
    for (const name of USUAL_CONTROLLERS) found.push(...(await search(name)));
    return found;
  } catch (error) {
    return hasStatus(error, 403) ? fallback : found;
  }
}

const asDeleted = (found: FoundController): FoundController => ({
  ...found,
  controller: { ...found.controller, ready: false, message: 'Its Deployment has been deleted.' },
});

/** Flux's controllers and the versions of Flux and Kubernetes on one cluster. Each is null where it cannot be read. */
export class Installation {
  #homes = new Map<string, FluxNamespace>();
  #crdVersion: string | null = null;
  #found: FoundController[] | null = null;
  /** What Flux Operator's report says. */
  reportedVersion: string | null = null;
  kubernetesVersion: string | null = null;

  constructor(
    private readonly timings: CollectorTimings,
    private readonly onChange: () => void,
  ) {}

  get controllers(): Controller[] | null {
    return this.#found?.map(({ controller }) => controller) ?? null;
  }

  get fluxVersion(): string | null {
    return this.#found?.find((each) => each.fluxVersion)?.fluxVersion ?? this.reportedVersion ?? this.#crdVersion;
  }

  /** Whether every place has been looked at once on this connection. */
  get settled(): boolean {
    const fluxNamespaces = [...this.#homes.values()];
    return fluxNamespaces.length > 0 && fluxNamespaces.every(({ found, reflector }) => found || reflector.error);
  }

  /** Until the signal aborts; the last known facts then stay. */
  async run(client: KubeClient, namespaces: string[], signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => {
      for (const { reflector } of this.#homes.values()) reflector.stop();
      this.#homes = new Map();
    });
    while (!signal.aborted) {
      const [fluxNamespaces, version, crd] = await Promise.all([
        findNamespaces(client, namespaces, signal),
        client.get('/version', { signal }).catch(() => null),
        client.get(KUSTOMIZATION_CRD, { metadataOnly: true, signal }).catch(() => null),
      ]);
      if (signal.aborted) return;
      this.kubernetesVersion = text(version?.gitVersion) ?? this.kubernetesVersion;
      this.#crdVersion = fluxVersionOf(record(record(crd?.metadata).labels)[VERSION_LABEL]);
      for (const namespace of [USUAL_NAMESPACE, ...fluxNamespaces]) this.#follow(client, namespace);
      await pause(this.timings.controllerSearchMs, signal);
    }
  }

  #follow(client: KubeClient, namespace: string): void {
    if (this.#homes.has(namespace)) return;
    const home: FluxNamespace = {
      found: null,
      reflector: reflect({
        client,
        path: resourcePath(DEPLOYMENTS, { namespace }),
        timings: this.timings,
        convert: readController,
        onList: (all) => {
          home.found = new Map(all.map((each) => [each.controller.name, each]));
          this.#update();
        },
        onUpsert: (each) => {
          home.found?.set(each.controller.name, each);
          this.#update();
        },
        onDelete: (each) => {
          home.found?.delete(each.controller.name);
          this.#update();
        },
        onError: (error) => {
          if (error.status === 403) home.found = null;
          this.#update();
        },
        onState: () => this.#update(),
      }),
    };
    this.#homes.set(namespace, home);
  }

  #update(): void {
    if (!this.settled) return;
    const fluxNamespaces = [...this.#homes.values()];
    const all = fluxNamespaces.flatMap(({ found }) => [...(found?.values() ?? [])]);
    // Finding none, or the operator alone, says nothing while some namespace is closed to us.
    const complete =
      all.some(({ controller }) => controller.name !== OPERATOR) || fluxNamespaces.every(({ found }) => found);
    const oldest = performance.now() - this.timings.staleAfterMs;
    const stale = fluxNamespaces.some(
      ({ found, reflector }) => found && reflector.error && (reflector.currentAt ?? 0) < oldest,
    );
    const known = complete && !stale;
    // An empty list reads as controllers under other names, so the last that went are kept as down.
    const listed = all.length > 0 ? all : (this.#found ?? []).map(asDeleted);
    this.#found = known ? listed.sort((a, b) => a.controller.name.localeCompare(b.controller.name)) : null;
    this.onChange();
  }
}
