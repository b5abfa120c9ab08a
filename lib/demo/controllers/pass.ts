import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { parseDuration } from '../../formats/duration';
import type { JsonObject } from '../../formats/json';
import { groupOf, refOf, sha256, timestamp } from '../cluster';
import type { Failure, Identity } from '../world/world';
import type { Context, Requeue } from './context';
import {
  type BuildSnapshot,
  type Condition,
  type ControllerName,
  FINALIZER,
  FLUX_KINDS,
  type FluxObject,
  type FluxSpec,
  type FluxStatus,
  REQUESTED_AT,
  type ReleaseSnapshot,
} from './flux-api';

const FIRST = ['Stalled', 'Reconciling', 'Ready'];
const rank = ({ type }: Condition): string => (FIRST.includes(type) ? String(FIRST.indexOf(type)) : type);

export const durationMs = (value: string | undefined): number | null => {
  const seconds = parseDuration(value);
  return seconds === null ? null : seconds * 1000;
};

/** A span as Go prints it. */
export function goDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  const seconds = Math.round(ms / 1000);
  const hours = seconds >= 3600 ? `${Math.floor(seconds / 3600)}h` : '';
  return `${hours}${seconds >= 60 ? `${Math.floor(seconds / 60) % 60}m` : ''}${seconds % 60}s`;
}

/** One run of a controller over one object: a draft of its status, and the ways to write it. */
export class Pass<Snapshot extends BuildSnapshot | ReleaseSnapshot = never> {
  readonly status: FluxStatus<Snapshot>;
  readonly spec: FluxSpec;
  readonly identity: Identity;
  readonly controller: ControllerName;
  readonly generation: number;
  private saved: JsonObject;

  constructor(
    readonly context: Context,
    readonly object: FluxObject,
  ) {
    const { namespace, name, generation = 1 } = object.metadata;
    // Fields are replaced, never changed in place, so a shallow copy keeps the cached object intact.
    this.status = { ...object.status } as FluxStatus<Snapshot>;
    this.saved = { ...object.status };
    this.spec = object.spec ?? {};
    this.identity = { cluster: context.cluster.name, kind: object.kind, namespace, name };
    this.controller = FLUX_KINDS[object.kind].controller;
    this.generation = generation;
  }

  get time(): string {
    return timestamp(this.context.now());
  }

  get(type: string): Condition | undefined {
    return this.status.conditions?.find((condition) => condition.type === type);
  }

  /** The transition time moves on a change of reason, message or generation too, as in Flux's runtime. */
  set(type: string, status: Condition['status'], reason: string, message: string): void {
    const state = { type, status, reason, message, observedGeneration: this.generation };
    const old = this.get(type);
    if (old && isDeepStrictEqual(old, { ...state, lastTransitionTime: old.lastTransitionTime })) return;
    const excluded = { Stalled: 'Reconciling', Reconciling: 'Stalled' }[type];
    const others = (this.status.conditions ?? []).filter((each) => each.type !== type && each.type !== excluded);
    this.status.conditions = [...others, { ...state, lastTransitionTime: this.time }].sort((a, b) =>
      rank(a) < rank(b) ? -1 : 1,
    );
  }

  drop(...types: string[]): void {
    this.status.conditions &&= this.status.conditions.filter(({ type }) => !types.includes(type));
  }

  echoRequest(): void {
    const requested = this.object.metadata.annotations?.[REQUESTED_AT];
    if (requested) this.status.lastHandledReconcileAt = requested;
  }

  async save(): Promise<void> {
    const changed = Object.entries(this.status).filter(([key, value]) => !isDeepStrictEqual(value, this.saved[key]));
    if (changed.length === 0) return;
    this.saved = { ...this.status };
    const status = Object.fromEntries(changed.map(([key, value]) => [key, value ?? null]));
    const options = { manager: this.controller, subresource: 'status' } as const;
    this.context.wrote(await this.context.cluster.patch(refOf(this.object), { status }, options));
  }

  /** Shows the status so far, and takes the time that work would. */
  async work(): Promise<void> {
    await this.save();
    if (this.context.timing.workMs > 0) await sleep(this.context.timing.workMs);
  }

  async holdFinalizer(held: boolean): Promise<void> {
    const { finalizers = [], resourceVersion } = this.object.metadata;
    if (finalizers.includes(FINALIZER) === held) return;
    const next = held ? [...finalizers, FINALIZER] : finalizers.filter((each) => each !== FINALIZER);
    // A merge patch replaces the whole list, so it must not pass over someone else's edit.
    const current = this.context.cached(this.identity)?.metadata;
    const unchanged = isDeepStrictEqual(current?.finalizers ?? [], finalizers);
    const metadata = { finalizers: next, resourceVersion: unchanged ? current?.resourceVersion : resourceVersion };
    this.context.wrote(
      await this.context.cluster.patch(refOf(this.object), { metadata }, { manager: this.controller }),
    );
  }

  /** Logs the message and records it as an Event. Repeats of one Event are counted, not listed. */
  async event(type: 'Normal' | 'Warning', reason: string, message: string, revision?: string): Promise<void> {
    const { context, object, controller } = this;
    context.log({ controller, level: type === 'Normal' ? 'info' : 'error', object, message });
    if (!context.events) return;
    const { namespace, name, uid } = object.metadata;
    const metadata = {
      namespace,
      name: `${name.slice(0, 200)}.${sha256(`${uid}${reason}${message}`).slice(0, 16)}`,
      ...(revision && { annotations: { [`${groupOf(object.apiVersion)}/revision`]: revision } }),
    };
    try {
      const earlier = await context.cluster.get({ apiVersion: 'v1', kind: 'Event', namespace, name: metadata.name });
      const seen = {
        count: Number(earlier?.count ?? 0) + 1,
        firstTimestamp: earlier?.firstTimestamp ?? this.time,
        lastTimestamp: this.time,
      };
      const about = { involvedObject: { ...refOf(object), uid }, source: { component: controller } };
      await context.cluster.apply(
        { apiVersion: 'v1', kind: 'Event', metadata, type, reason, message, ...seen, ...about },
        { manager: controller },
      );
    } catch {
      // Events are best effort: a Terminating namespace refuses them.
    }
  }

  /** Ready=False. A wait that is polled is reported once. */
  async notReady({ reason, message }: Failure, type: 'Normal' | 'Warning' = 'Warning', said = message): Promise<void> {
    const repeated = this.get('Ready')?.message === message;
    this.set('Ready', 'False', reason, message);
    if (!repeated) await this.event(type, reason, said);
  }

  interval(): Requeue {
    return this.context.timing.intervals ? durationMs(this.spec.interval) : null;
  }

  retry(): Requeue {
    const { retryMs, intervals } = this.context.timing;
    const own = durationMs(this.spec.retryInterval ?? this.spec.interval) ?? 60_000;
    if (retryMs !== null) return Math.min(own, retryMs);
    return intervals ? own : null;
  }
}
