import type { KindCoverage } from '../../api/cluster';
import { normalise } from '../../flux/normalise';
import type { FluxObject } from '../../flux/object';
import type { JsonObject } from '../../formats/json';
import type { KubeClient } from '../../kube/client';
import type { ApiResource } from '../../kube/discovery';
import type { KubeError } from '../../kube/error';
import { resourcePath } from '../../kube/paths';
import { type Reflector, reflect } from '../../kube/reflector';
import type { FleetSink } from '../collector-sink';
import type { CollectorTimings } from './timings';

export interface KindWatcherHost {
  cluster: string;
  sink: FleetSink;
  timings: CollectorTimings;
  onChange(): void;
  onError(error: KubeError): void;
  onObject(kind: string, raw: JsonObject): void;
}

/** One namespace of a kind, or (null) all of them. It outlasts the connections through which it is read. */
interface Scope {
  namespace: string | null;
  reflector: Reflector | null;
  /** When the objects that the sink holds were last current, as of earlier reflectors; null if it holds none. */
  heldAt: number | null;
  /** Failed requests in a row. */
  failures: number;
  listed: boolean;
  forbidden: boolean;
}

const newScope = (namespace: string | null): Scope => ({
  namespace,
  reflector: null,
  heldAt: null,
  failures: 0,
  listed: false,
  forbidden: false,
});

/** One failure may be a server that is starting. */
const FAILURES_BEFORE_REPORT = 2;

const currentAt = ({ listed, reflector, heldAt }: Scope): number | null =>
  listed && reflector ? reflector.currentAt : heldAt;

/** Keeps the sink's copy of one kind of one cluster: cluster-wide where that is allowed, else by namespace. */
export class KindWatcher {
  readonly #host: KindWatcherHost;
  #wide = newScope(null);
  #narrow: Scope[] = [];
  #reading: { client: KubeClient; namespaces: string[] } | null = null;

  constructor(
    public resource: ApiResource,
    host: KindWatcherHost,
  ) {
    this.#host = host;
  }

  /** Starts, or carries on with a new list if the kind has moved to another version. */
  follow(resource: ApiResource, client: KubeClient, namespaces: string[]): void {
    if (this.#reading && resource.version === this.resource.version) return;
    this.pause();
    this.resource = resource;
    this.#reading = { client, namespaces: resource.namespaced ? namespaces : [] };
    this.#start(this.#wide);
  }

  /** The sink keeps what it has, and that goes on ageing. */
  pause(): void {
    this.#reading = null;
    for (const scope of [this.#wide, ...this.#narrow]) {
      scope.reflector?.stop();
      Object.assign(scope, { heldAt: currentAt(scope), reflector: null, listed: false, failures: 0 });
    }
  }

  /** Every readable scope has been listed, or has failed, since `follow`. */
  get settled(): boolean {
    const done = ({ listed, failures }: Scope): boolean => listed || failures >= FAILURES_BEFORE_REPORT;
    const refused = (scope: Scope): boolean => scope.forbidden && scope.failures > 0;
    return refused(this.#wide) ? this.#narrow.every((scope) => done(scope) || refused(scope)) : done(this.#wide);
  }

  get error(): KubeError | null {
    return this.#readable().find(({ reflector }) => reflector?.error)?.reflector?.error ?? null;
  }

  coverage(now: number): KindCoverage {
    const scopes = this.#readable();
    const modes = scopes.map((scope): KindCoverage['mode'] => {
      const at = currentAt(scope);
      if (at === null) return scope.failures >= FAILURES_BEFORE_REPORT ? 'failing' : 'loading';
      if (now - at > this.#host.timings.staleAfterMs) return 'failing';
      return scope.reflector?.polling ? 'poll' : 'watch';
    });
    return {
      kind: this.resource.kind,
      version: this.resource.version,
      mode: (['failing', 'loading', 'poll', 'watch'] as const).find((mode) => modes.includes(mode)) ?? 'forbidden',
      namespaces: this.#wide.forbidden ? scopes.flatMap(({ namespace }) => namespace ?? []) : null,
      ...(scopes.some((scope, i) => modes[i] === 'failing' && currentAt(scope) === null) && { unlisted: true }),
    };
  }

  #readable(): Scope[] {
    return (this.#wide.forbidden ? this.#narrow : [this.#wide]).filter(({ forbidden }) => !forbidden);
  }

  #start(scope: Scope): void {
    if (!this.#reading || scope.reflector) return;
    const { cluster, sink, timings } = this.#host;
    const { kind } = this.resource;
    scope.reflector = reflect<FluxObject>({
      client: this.#reading.client,
      path: resourcePath(this.resource, { namespace: scope.namespace }),
      timings,
      convert: (raw) => {
        this.#host.onObject(kind, raw);
        return normalise(cluster, kind, raw);
      },
      onList: (objects) => {
        if (scope === this.#wide) for (const narrow of this.#narrow.splice(0)) narrow.reflector?.stop();
        Object.assign(scope, { listed: true, forbidden: false, failures: 0 });
        sink.replace(cluster, kind, scope.namespace, objects);
        this.#host.onChange();
      },
      onUpsert: (object) => sink.upsert(object),
      onDelete: ({ namespace, name }) => sink.remove({ cluster, kind, namespace, name }),
      onError: (error) => this.#failed(scope, error),
      onState: () => {
        scope.failures = 0;
        this.#host.onChange();
      },
    });
  }

  #failed(scope: Scope, error: KubeError): void {
    scope.failures += error.reason === 'Timeout' ? FAILURES_BEFORE_REPORT : 1;
    if (error.status !== 403) this.#host.onError(error);
    else if (currentAt(scope) === null || scope.failures >= FAILURES_BEFORE_REPORT) this.#refused(scope);
    this.#host.onChange();
  }

  #refused(scope: Scope): void {
    this.#forget(scope);
    scope.forbidden = true;
    if (scope !== this.#wide || !this.#reading) return;
    const { namespaces } = this.#reading;
    const known = new Map(this.#narrow.map((narrow) => [narrow.namespace, narrow]));
    for (const narrow of this.#narrow) if (!namespaces.includes(narrow.namespace ?? '')) this.#forget(narrow);
    this.#narrow = namespaces.map((namespace) => known.get(namespace) ?? newScope(namespace));
    for (const narrow of this.#narrow) this.#start(narrow);
  }

  #forget(scope: Scope): void {
    if (currentAt(scope) !== null) this.#host.sink.forget(this.#host.cluster, this.resource.kind, scope.namespace);
    Object.assign(scope, { listed: false, heldAt: null });
  }
}
