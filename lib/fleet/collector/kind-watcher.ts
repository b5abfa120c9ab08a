import type { KindCoverage } from '../../api/cluster';
import type { JsonObject } from '../../formats/json';
import type { KubeClient } from '../../kube/client';
import type { ApiResource } from '../../kube/discovery';
import type { KubeError } from '../../kube/error';
import { resourcePath } from '../../kube/paths';
import { type Reflector, reflect } from '../../kube/reflector';
import type { CollectorTimings } from './timings';

export interface KindWatcherHost {
  timings: CollectorTimings;
  onChange(): void;
  onError(error: KubeError): void;
}

/** Where one kind's objects are kept. A null namespace is all of them. */
export interface KindStore<T> {
  convert(raw: JsonObject): T | null;
  /** A complete list: what is not in it is gone. */
  replace(namespace: string | null, items: T[]): void;
  upsert(item: T): void;
  remove(item: T): void;
  /** They can no longer be read, which is no deletion. */
  forget(namespace: string | null): void;
}

type Resource = Omit<ApiResource, 'verbs'>;

/** One namespace of a kind, or (null) all of them. It outlasts the connections through which it is read. */
interface Scope {
  namespace: string | null;
  reflector: Reflector | null;
  /** When the objects that the store holds were last current, as of earlier reflectors; null if it holds none. */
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

/** Keeps a store's copy of one kind of one cluster: cluster-wide where that is allowed, else by namespace. */
export class KindWatcher<T, R extends Resource = Resource> {
  readonly #host: KindWatcherHost;
  #wide = newScope(null);
  #narrow: Scope[] = [];
  #reading: { client: KubeClient; namespaces: string[] } | null = null;

  constructor(
    public resource: R,
    host: KindWatcherHost,
    private readonly store: KindStore<T>,
  ) {
    this.#host = host;
  }

  /** Starts, or carries on with a new list if the kind has moved to another version. */
  follow(resource: R, client: KubeClient, namespaces: string[]): void {
    if (this.#reading && resource.version === this.resource.version) return;
    this.pause();
    this.resource = resource;
    this.#reading = { client, namespaces: resource.namespaced ? namespaces : [] };
    this.#start(this.#wide);
  }

  /** The store keeps what it has, and that goes on ageing. */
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

  /** How far one namespace is known. `stale` is what was listed once, and is not kept current just now. */
  stateIn(namespace: string): 'current' | 'stale' | 'loading' | 'forbidden' {
    const scope = this.#scopeOf(namespace);
    if (!scope) return 'forbidden';
    const at = currentAt(scope);
    if (at === null) return 'loading';
    return scope.listed && performance.now() - at <= this.#host.timings.staleAfterMs ? 'current' : 'stale';
  }

  /** Whether the store has been given every change in that namespace up to a resource version. */
  hasReached(namespace: string, version: number): boolean {
    // A server whose versions are not numbers cannot be compared with, and is not waited for.
    return !((this.#scopeOf(namespace)?.reflector?.version ?? 0) < version);
  }

  #scopeOf(namespace: string): Scope | undefined {
    return this.#readable().find((scope) => (scope.namespace ?? namespace) === namespace);
  }

  #readable(): Scope[] {
    return (this.#wide.forbidden ? this.#narrow : [this.#wide]).filter(({ forbidden }) => !forbidden);
  }

  #start(scope: Scope): void {
    if (!this.#reading || scope.reflector) return;
    const { store } = this;
    scope.reflector = reflect<T>({
      client: this.#reading.client,
      path: resourcePath(this.resource, { namespace: scope.namespace }),
      timings: this.#host.timings,
      convert: store.convert,
      onList: (objects) => {
        if (scope === this.#wide) for (const narrow of this.#narrow.splice(0)) narrow.reflector?.stop();
        Object.assign(scope, { listed: true, forbidden: false, failures: 0 });
        store.replace(scope.namespace, objects);
        this.#host.onChange();
      },
      onUpsert: store.upsert,
      onDelete: store.remove,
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
    if (currentAt(scope) !== null) this.store.forget(scope.namespace);
    Object.assign(scope, { listed: false, heldAt: null });
  }
}
