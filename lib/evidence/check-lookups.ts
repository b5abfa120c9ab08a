import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { ALLOWED } from '../access/viewer';
import type { Lookups, Rival, UnsetVariable } from '../analysis/status/lookups';
import type { Ref } from '../api/ref';
import { messageOf } from '../errors/user-error';
import type { Clusters } from '../fleet/collector/clusters';
import type { Fleet } from '../fleet/fleet';
import { conditionOf, type FluxObject } from '../flux/object';
import { refKey, toRef } from '../flux/ref';
import { Reader } from './cluster-reader';
import { readRival } from './rival-writer';
import { type AppliedFiles, VariableReader } from './unset-variables';

const FIRST_RETRY_MS = 2000;
const LAST_RETRY_MS = 600_000;

interface Lookup {
  ref: Ref;
  uid: string;
  /** The state of the object that it is read for. */
  state: string;
  /** Undefined is no answer, which is asked for again, ever less often. */
  read(reader: Reader, object: FluxObject): Promise<unknown>;
  answer: unknown;
  retry?: NodeJS.Timeout;
}

const lastRunOf = (object: FluxObject): string | undefined =>
  object.conditions
    .map(({ lastTransitionTime }) => lastTransitionTime ?? '')
    .sort()
    .at(-1);

/** Answers the checks from memory, and reads in the background whenever the object that asked has run again. */
export class CheckLookups implements Lookups {
  /** By the object's key, and then by the question. */
  private readonly lookups = new Map<string, Map<string, Lookup>>();
  private readonly limit = pLimit(2);
  private readonly unsubscribe: () => void;

  constructor(
    private readonly clusters: Clusters,
    private readonly fleet: Pick<Fleet, 'view' | 'refresh' | 'subscribe'>,
    private readonly git: { has(object: FluxObject): boolean; files: AppliedFiles },
    private readonly log: Pick<Logger, 'warn'>,
  ) {
    this.unsubscribe = fleet.subscribe(({ entries }) => {
      for (const { before, after } of entries) if (before && !after) this.forget(before.key);
    });
  }

  rival(object: FluxObject, target: Ref): Rival | null {
    // The rival may not have written again since Flux's run.
    const read = async (reader: Reader, owner: FluxObject) =>
      this.fleet.view.get(owner)?.resource.warnings.length
        ? ((await readRival(reader, owner, target)) ?? undefined)
        : null;
    const state = `${lastRunOf(object)} ${object.lastHandledReconcileAt}`;
    return this.ask(object, refKey(target), state, read) ?? null;
  }

  unsetVariables(object: FluxObject): readonly UnsetVariable[] {
    if (!this.git.has(object)) return [];
    const read = (reader: Reader, own: FluxObject) =>
      new VariableReader(reader, this.fleet.view, this.git.files).unsetIn(own);
    const ready = conditionOf(object, 'Ready')?.status === 'True';
    // A variable that is then defined as empty leaves the digest as it was.
    const warned = this.fleet.view.get(object)?.resource.warnings.some(({ code }) => code === 'variable-unset');
    const build = (!warned && object.kustomization?.buildDigest) || `${object.revision} ${lastRunOf(object)}`;
    return this.ask(object, 'variables', ready ? `${object.observedGeneration} ${build}` : null, read) ?? [];
  }

  stop(): void {
    this.unsubscribe();
    for (const key of this.lookups.keys()) this.forget(key);
  }

  private forget(key: string): void {
    for (const { retry } of this.lookups.get(key)?.values() ?? []) clearTimeout(retry);
    this.lookups.delete(key);
  }

  /** The last answer stands until there is a newer one. A null state is no time to read. */
  private ask<T>(
    object: FluxObject,
    question: string,
    state: string | null,
    read: (reader: Reader, object: FluxObject) => Promise<T | undefined>,
  ): T | undefined {
    const key = refKey(object);
    const own = this.lookups.get(key) ?? new Map<string, Lookup>();
    const last = own.get(question);
    const answer = last?.uid === object.uid ? (last.answer as T | undefined) : undefined;
    if (state === null || (last?.state === state && last.uid === object.uid)) return answer;
    clearTimeout(last?.retry);
    const lookup = { ref: toRef(object), uid: object.uid, state, read, answer };
    this.lookups.set(key, own.set(question, lookup));
    // The fleet's view shows this object only once the present batch is over.
    queueMicrotask(() => this.run(question, lookup, FIRST_RETRY_MS));
    return answer;
  }

  private run(question: string, lookup: Lookup, retryMs: number): void {
    const isCurrent = (): boolean => this.lookups.get(refKey(lookup.ref))?.get(question) === lookup;
    void this.limit(async () => {
      const entry = this.fleet.view.get(lookup.ref);
      if (!entry || !isCurrent()) return;
      const reader = new Reader(this.clusters, lookup.ref.cluster, async () => ALLOWED);
      const read = entry.resource.stale ? undefined : lookup.read(reader, entry.object);
      const answer = await read?.catch((error: unknown) =>
        this.log.warn({ cause: messageOf(error) }, 'a lookup for a check failed'),
      );
      if (!isCurrent()) return;
      if (answer === undefined) {
        const again = (): void => this.run(question, lookup, Math.min(retryMs * 2, LAST_RETRY_MS));
        lookup.retry = setTimeout(again, retryMs).unref();
      } else if (!isDeepStrictEqual(answer, lookup.answer)) {
        lookup.answer = answer;
        this.fleet.refresh([lookup.ref]);
      }
    });
  }
}
