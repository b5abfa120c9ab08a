import { FLUX_KINDS } from '../../flux/kinds';
import type { FluxObject } from '../../flux/object';
import { pause } from '../../kube/backoff';
import type { KubeClient } from '../../kube/client';
import { type ApiResource, type Discovery, discover, type FailedGroup } from '../../kube/discovery';
import { asKubeError, hasStatus, type KubeError } from '../../kube/error';
import { resourcePath } from '../../kube/paths';
import { InterruptibleSleep } from './interruptible-sleep';
import { type KindStore, KindWatcher, type KindWatcherHost } from './kind-watcher';

type FluxWatcher = KindWatcher<FluxObject, ApiResource>;

const GROUPS = new Set(FLUX_KINDS.map(({ group }) => group));

export async function discoverFlux(client: KubeClient, signal?: AbortSignal): Promise<Discovery> {
  const { resources, failed } = await discover(client, { groups: GROUPS, signal });
  const served = FLUX_KINDS.flatMap(({ group, kind }) =>
    resources.filter((each) => each.group === group && each.kind === kind),
  );
  return { resources: served, failed };
}

/** Follows whichever Flux kinds one cluster serves, as their CRDs come, change and go. */
export class FluxKinds {
  readonly #host: KindWatcherHost;
  readonly #followers = new Map<string, FluxWatcher>();
  readonly #rediscover = new InterruptibleSleep();
  /** Kinds that the last discovery lacked. Another must agree before their objects count as deleted. */
  #missing = new Set<string>();
  /** Whether discovery has answered on this connection, and if not, why. */
  discovered = false;
  discoveryError: KubeError | null = null;
  failedGroups: FailedGroup[] = [];

  constructor(
    host: KindWatcherHost,
    private readonly storeOf: (kind: string) => KindStore<FluxObject>,
  ) {
    this.#host = {
      ...host,
      onError: (error) => (error.status === 404 ? this.#rediscover.interrupt() : host.onError(error)),
    };
  }

  get watchers(): FluxWatcher[] {
    return FLUX_KINDS.flatMap(({ kind }) => this.#followers.get(kind) ?? []);
  }

  get settled(): boolean {
    return this.discovered && this.watchers.every(({ settled }) => settled);
  }

  resourceOf(kind: string): ApiResource | undefined {
    return this.#followers.get(kind)?.resource;
  }

  /** Until the signal aborts; the sink then keeps the last known objects. */
  async run(client: KubeClient, namespaces: string[], signal: AbortSignal): Promise<void> {
    const { timings } = this.#host;
    signal.addEventListener('abort', () => {
      for (const watcher of this.#followers.values()) watcher.pause();
      this.discovered = false;
      this.discoveryError = null;
      this.#missing.clear();
    });
    await this.#untilReady(client, signal);
    while (!signal.aborted) {
      try {
        await this.#refresh(client, namespaces, signal);
      } catch (error) {
        if (signal.aborted) return;
        if (!this.discovered) this.discoveryError = asKubeError(error);
      }
      this.#host.onChange();
      const soon = !this.discovered || this.#missing.size > 0;
      await this.#rediscover.rest(soon ? timings.discoveryMs / 5 : timings.discoveryMs, timings.tickMs, signal);
    }
  }

  /** The context now leads elsewhere, so what is held is neither current nor deleted. */
  forgetAll(): void {
    for (const { kind } of FLUX_KINDS) this.storeOf(kind).forget(null);
    this.#followers.clear();
  }

  /** A server that is still starting denies what it will allow, and lacks kinds that it will serve. */
  async #untilReady(client: KubeClient, signal: AbortSignal): Promise<void> {
    const { readyWaitMs, minBackoffMs } = this.#host.timings;
    const deadline = performance.now() + readyWaitMs;
    const starting = (): Promise<boolean> =>
      client.getText('/readyz', { maxBytes: 2 ** 14, signal, timeoutMs: readyWaitMs }).then(
        () => false,
        (error) => hasStatus(error, 500, 503),
      );
    while (performance.now() < deadline && (await starting())) await pause(minBackoffMs, signal);
  }

  async #refresh(client: KubeClient, namespaces: string[], signal: AbortSignal): Promise<void> {
    const { resources, failed } = await discoverFlux(client, signal);
    signal.throwIfAborted();
    for (const resource of resources) {
      if (!this.#followers.has(resource.kind))
        this.#followers.set(resource.kind, new KindWatcher(resource, this.#host, this.storeOf(resource.kind)));
    }
    const missing = new Set<string>();
    for (const [kind, watcher] of this.#followers) {
      const served = resources.find((resource) => resource.kind === kind);
      watcher.follow(served ?? watcher.resource, client, namespaces);
      if (!served && !failed.some(({ group }) => group === watcher.resource.group)) missing.add(kind);
    }
    const twice = this.watchers.filter(({ resource: { kind } }) => missing.has(kind) && this.#missing.has(kind));
    this.#missing = missing;
    this.failedGroups = failed;
    this.discovered = true;
    this.discoveryError = null;
    await Promise.all(twice.map((watcher) => this.#dropIfGone(watcher, client, signal)));
  }

  async #dropIfGone(watcher: FluxWatcher, client: KubeClient, signal: AbortSignal): Promise<void> {
    const { resource } = watcher;
    const error = await client.get(resourcePath(resource), { query: { limit: 1 }, signal }).catch(asKubeError);
    if (signal.aborted || !hasStatus(error, 403, 404)) return;
    watcher.pause();
    this.#followers.delete(resource.kind);
    this.#missing.delete(resource.kind);
    // Deleting a CRD deletes its objects.
    this.storeOf(resource.kind).replace(null, []);
  }
}
