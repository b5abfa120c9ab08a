import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError, type Cluster, type KubeObject } from '../cluster';
import type { World } from '../world/world';
import type { Context, LogLine, Requeue, Timing } from './context';
import { hasCycle } from './dependencies';
import {
  type ControllerName,
  FINALIZER,
  FLUX_KINDS,
  type FluxObject,
  isFluxObject,
  REQUESTED_AT,
  type Reference,
  sourceOf,
} from './flux-api';
import { reconcileHelmRelease } from './helm-release';
import { reconcileKustomization } from './kustomization';
import { durationMs } from './pass';
import { reconcileSource } from './sources';

interface StandInOptions extends Partial<Pick<Context, 'nodes' | 'events' | 'now' | 'log'>> {
  cluster: Cluster;
  world: World;
  /** Read at each use, so it may be changed while running. */
  timing: Timing;
  /** Takes the objects that exist at the start as reconciled, where a starting controller would run them all. */
  settled?: boolean;
  /** Hears of a pass that threw; it is tried again. */
  onError?(error: unknown, key: string): void;
}

const RECONCILERS = {
  'source-controller': reconcileSource,
  'kustomize-controller': reconcileKustomization,
  'helm-controller': reconcileHelmRelease,
};

const keyOf = ({ kind, namespace, name }: Reference): string => `${kind}/${namespace}/${name}`;
const objectKey = ({ kind, metadata }: FluxObject): string => `${kind}/${metadata.namespace}/${metadata.name}`;

const wakeState = ({ metadata }: FluxObject): string =>
  `${metadata.uid} ${metadata.generation} ${metadata.deletionTimestamp} ${metadata.annotations?.[REQUESTED_AT]}`;

/** Flux's source, kustomize and helm controllers for one cluster: their cache, their wake-ups and their queue. */
export class StandIn {
  readonly context: Context;
  private readonly objects = new Map<string, FluxObject>();
  /** The keys of the objects that have ever named each source. */
  private readonly consumers = new Map<string, Set<string>>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  /** The passes under way, each with whether another is due after it. */
  private readonly running = new Map<string, boolean>();
  private readonly down = new Set<ControllerName>();
  private stopWatches: (() => void)[] = [];
  private active = false;
  private waiting = 0;
  private writes = 0;

  constructor(private readonly options: StandInOptions) {
    const { cluster, world, timing, nodes = [], events = true, now = Date.now, log = () => {} } = options;
    this.context = {
      cluster,
      world,
      timing,
      nodes,
      events,
      now,
      log: (line: LogLine) => log(line),
      cached: (ref) => this.objects.get(keyOf(ref)),
      wrote: (object) => this.wrote(object),
      waitUntil: (done, timeoutMs) => this.waitUntil(done, timeoutMs),
    };
  }

  async start(): Promise<void> {
    const watches = Object.entries(FLUX_KINDS).map(([kind, { apiVersion }]) =>
      this.context.cluster.watch({ apiVersion, kind }, (object, deleted) => this.observe(object, deleted)),
    );
    this.stopWatches = await Promise.all(watches);
    this.active = true;
    for (const [key, { spec }] of this.objects) {
      if (!this.options.settled) this.enqueue(key);
      else if (this.context.timing.intervals) this.schedule(key, durationMs(spec.interval));
    }
  }

  async stop(): Promise<void> {
    this.active = false;
    for (const stop of this.stopWatches) stop();
    for (const timer of this.timers.values()) clearTimeout(timer);
    await this.idle();
  }

  /** Resolves when no pass is under way. */
  async idle(): Promise<void> {
    while (this.running.size > 0) await sleep(1);
  }

  all(): FluxObject[] {
    return [...this.objects.values()];
  }

  /** Runs an object now, or after `delayMs`, as its interval would. */
  wake(ref: Required<Reference>, delayMs = 0): void {
    if (delayMs > 0) this.schedule(keyOf(ref), delayMs);
    else this.enqueue(keyOf(ref));
  }

  /** A controller that comes back runs all its objects, as a restarted one does. */
  setRunning(controller: ControllerName, running: boolean): void {
    if (!running) this.down.add(controller);
    if (!running || !this.down.delete(controller)) return;
    for (const [key, { kind }] of this.objects) if (FLUX_KINDS[kind].controller === controller) this.enqueue(key);
  }

  /** Resolves once nothing runs and every waiting object has looked again without anything changing. */
  async quiet(): Promise<void> {
    for (let calm = 0; calm < 2; ) {
      const before = this.writes;
      await sleep(this.context.timing.dependencyMs + 1);
      calm = this.running.size === 0 && this.writes === before ? calm + 1 : 0;
    }
  }

  private wrote(object: KubeObject | null): void {
    this.writes++;
    // The answer to the removal of the last finalizer may arrive after the news of the deletion.
    if (object && isFluxObject(object) && (!object.metadata.deletionTimestamp || this.objects.has(objectKey(object)))) {
      this.observe(object, false);
    }
  }

  private observe(object: KubeObject, deleted: boolean): void {
    if (!isFluxObject(object)) return;
    const key = objectKey(object);
    const old = this.objects.get(key);
    if (deleted) {
      if (old?.metadata.uid !== object.metadata.uid) return;
      this.objects.delete(key);
      this.schedule(key, null);
      return;
    }
    if (old && Number(old.metadata.resourceVersion) >= Number(object.metadata.resourceVersion)) return;
    this.objects.set(key, object);
    const source = old?.metadata.generation === object.metadata.generation ? null : sourceOf(object);
    if (source) this.consumers.set(keyOf(source), (this.consumers.get(keyOf(source)) ?? new Set<string>()).add(key));
    if (!this.active) return;
    if (!old || wakeState(old) !== wakeState(object)) this.enqueue(key);
    if (FLUX_KINDS[object.kind].controller === 'source-controller') this.wakeConsumers(key, old, object);
  }

  private wakeConsumers(key: string, old: FluxObject | undefined, source: FluxObject): void {
    const newRevision = !old || old.status?.artifact?.revision !== source.status?.artifact?.revision;
    if (!newRevision) return;
    const consumers = [...(this.consumers.get(key) ?? [])].flatMap((consumerKey) => {
      const consumer = this.objects.get(consumerKey);
      const ref = consumer && sourceOf(consumer);
      return ref && keyOf(ref) === key ? consumer : [];
    });
    // kustomize-controller sorts them by their dependencies first, and wakes none if it cannot.
    const sortable = !hasCycle(consumers.filter(({ kind }) => kind === 'Kustomization'));
    for (const consumer of consumers)
      if (sortable || consumer.kind !== 'Kustomization') this.enqueue(objectKey(consumer));
  }

  private schedule(key: string, delayMs: Requeue): void {
    clearTimeout(this.timers.get(key));
    this.timers.delete(key);
    if (delayMs === null || !this.active) return;
    const timer = setTimeout(() => this.enqueue(key), Math.min(Math.max(delayMs, 1), 2 ** 31 - 1));
    this.timers.set(key, timer.unref());
  }

  private enqueue(key: string): void {
    if (!this.active) return;
    const busy = this.running.has(key);
    this.running.set(key, busy);
    if (!busy) queueMicrotask(() => void this.drain(key));
  }

  private async drain(key: string): Promise<void> {
    do {
      this.running.set(key, false);
      // This pass is the one that a pending timer was for. Left to fire, the timer would add another.
      this.schedule(key, null);
      this.schedule(key, await this.runOnce(key));
    } while (this.running.get(key) && this.active);
    this.running.delete(key);
  }

  private async runOnce(key: string): Promise<Requeue> {
    const object = this.objects.get(key);
    if (!object) return null;
    const { controller } = FLUX_KINDS[object.kind];
    const released = object.metadata.deletionTimestamp && !object.metadata.finalizers?.includes(FINALIZER);
    if (released || this.down.has(controller)) return null;
    try {
      return await RECONCILERS[controller](this.context, object);
    } catch (error) {
      if (error instanceof ApiError && error.code === 409) return 20;
      if (this.active) this.options.onError?.(error, key);
      return Math.max(1000, this.context.timing.dependencyMs);
    }
  }

  /** Patience is counted in polls, not read from a clock, so that a stalled process cannot fail a health check. */
  private async waitUntil(done: () => Promise<boolean>, timeoutMs: number): Promise<boolean> {
    const { healthMs, dependencyMs } = this.context.timing;
    const pollMs = Math.min(250, healthMs / 4);
    const deadline = performance.now() + timeoutMs;
    for (let quietMs = 0; !(await done()); ) {
      if (quietMs > Math.max(healthMs, dependencyMs * 2) || performance.now() > deadline || !this.active) return false;
      const before = this.writes;
      this.waiting++;
      await sleep(pollMs);
      quietMs = this.writes === before && this.running.size <= this.waiting ? quietMs + pollMs : 0;
      this.waiting--;
    }
    return true;
  }
}
