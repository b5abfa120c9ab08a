import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { ALLOWED } from '../access/viewer';
import type { Facts } from '../analysis/diagnosis/cluster-facts';
import type { PodProblem } from '../analysis/diagnosis/pod-problem';
import type { Ref } from '../api/ref';
import type { Clusters } from '../fleet/collector/clusters';
import type { Fleet } from '../fleet/fleet';
import { conditionOf, type FluxObject } from '../flux/object';
import { refKey, toRef } from '../flux/ref';
import { Reader } from './cluster-reader';
import { findFailingPod, isAwaited } from './failing-pod';
import { accountExists } from './service-accounts';

const REFRESH_MS = 30_000;
/** In a wider outage the rest are diagnosed from their messages alone. */
const MAX_LOOKUPS = 200;

interface Lookup {
  ref: Ref;
  /** An answer about anything else is dropped. */
  about: string;
  lookUp(reader: Reader, object: FluxObject): Promise<unknown>;
  answer: unknown;
  /** The failed attempt that it was last asked for. */
  attempt: string | undefined;
  busy: boolean;
}

function attemptOf(object: FluxObject): string | undefined {
  const ready = conditionOf(object, 'Ready');
  return ready?.status === 'False' ? `${ready.lastTransitionTime} ${object.lastHandledReconcileAt}` : undefined;
}

/** Answers the rules from a cache, and fills it in the background for as long as the object that asked keeps failing. */
export class ClusterFacts implements Facts {
  private readonly lookups = new Map<string, Lookup>();
  private readonly limit = pLimit(4);
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly clusters: Clusters,
    private readonly fleet: Pick<Fleet, 'view' | 'refresh'>,
    private readonly log: Pick<Logger, 'error'>,
  ) {
    this.timer = setInterval(() => {
      for (const [key, lookup] of this.lookups) this.settle(key, lookup);
    }, REFRESH_MS).unref();
  }

  accountExists(object: FluxObject, { namespace, name }: { namespace: string; name: string }): boolean | null {
    return this.ask(object, `${namespace}/${name}`, (reader) => accountExists(reader, { namespace, name }));
  }

  failingPod(object: FluxObject): PodProblem | null {
    const read = this.ask(object, `pod of ${object.generation} ${object.attemptedRevision}`, findFailingPod);
    const watched = this.clusters.lastPodProblem(object);
    return watched && isAwaited(object, watched) ? watched : read;
  }

  stop(): void {
    clearInterval(this.timer);
    this.lookups.clear();
  }

  private ask<T>(
    object: FluxObject,
    about: string,
    lookUp: (reader: Reader, object: FluxObject) => Promise<T | null>,
  ): T | null {
    const key = refKey(object);
    const existing = this.lookups.get(key);
    const attempt = attemptOf(object) ?? existing?.attempt;
    if (existing?.about === about) {
      // Whoever mends the cause and reconciles must not be told the old cause.
      if (existing.attempt !== attempt) this.settle(key, Object.assign(existing, { attempt }));
      return existing.answer as T | null;
    }
    if (!existing && this.lookups.size >= MAX_LOOKUPS) return null;
    const lookup: Lookup = { ref: toRef(object), about, lookUp, answer: null, attempt, busy: false };
    this.lookups.set(key, lookup);
    this.settle(key, lookup);
    return null;
  }

  private settle(key: string, lookup: Lookup): void {
    if (lookup.busy) return;
    lookup.busy = true;
    const { attempt } = lookup;
    this.limit(async () => {
      if (this.lookups.get(key) !== lookup) return;
      const entry = this.fleet.view.get(lookup.ref);
      if (!entry?.resource.diagnosis) return void this.lookups.delete(key);
      if (entry.resource.stale) return;
      const answer = await lookup.lookUp(
        new Reader(this.clusters, lookup.ref.cluster, async () => ALLOWED),
        entry.object,
      );
      if (this.lookups.get(key) !== lookup || isDeepStrictEqual(answer, lookup.answer)) return;
      lookup.answer = answer;
      this.fleet.refresh([lookup.ref]);
    })
      .catch((error: unknown) => this.log.error({ err: error }, 'a lookup for a diagnosis failed'))
      .finally(() => {
        lookup.busy = false;
        if (lookup.attempt !== attempt) this.settle(key, lookup);
      });
  }
}
