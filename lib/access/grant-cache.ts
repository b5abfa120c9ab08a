import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { hasStatus } from '../kube/error';
import type { Identity } from './caller';
import type { NamespacesByKind } from './namespaces-by-kind';
import { type MayList, type ReadGrants, surveyGrants } from './read-grants';

/** How long a request waits for a cluster before it makes do with what is known. */
const PATIENCE_MS = 3000;
const RETRY_MS = 5000;
/** Answers are renewed in the background from this part of their life on, so that open pages never wait. */
const RENEW_FROM = 2 / 3;

export interface GrantCacheOptions {
  mayList(subject: Identity, cluster: string): MayList;
  namespacesByKind(cluster: string): NamespacesByKind;
  ttlMs: number;
  graceMs: number;
  /** Somebody's rights are not what they were. */
  onChange(): void;
  now(): number;
}

export interface Lookup {
  /** Null where the cluster has not said, or too long ago. */
  grants: ReadGrants | null;
  /** Why they are missing or old. */
  trouble: 'unreachable' | 'reviews-forbidden' | null;
  /** The user had rights here until the grace ran out. */
  lapsed?: true;
}

interface Slot {
  known: { grants: ReadGrants; at: number } | null;
  failure: { forbidden: boolean; at: number } | null;
  /** Settles with the survey that is under way, or when patience with it runs out. */
  asking: Promise<unknown> | null;
}

/** Each cluster's read decisions for each user: briefly cached, and held for a bounded time while it is silent. */
export class GrantCache {
  private readonly subjects = new LRUCache<string, Map<string, Slot>>({ max: 2000 });

  constructor(private readonly options: GrantCacheOptions) {}

  async lookup(subject: Identity, clusters: readonly string[]): Promise<Map<string, Lookup>> {
    const key = JSON.stringify(subject);
    const slots = this.subjects.get(key) ?? new Map<string, Slot>();
    this.subjects.set(key, slots);
    const lookups = clusters.map(async (cluster): Promise<[string, Lookup]> => {
      const slot = slots.get(cluster) ?? { known: null, failure: null, asking: null };
      slots.set(cluster, slot);
      return [cluster, await this.read(slot, subject, cluster)];
    });
    return new Map(await Promise.all(lookups));
  }

  /** For a context that now leads elsewhere, or is gone. */
  forget(cluster: string): void {
    for (const slots of this.subjects.values()) slots.delete(cluster);
  }

  private async read(slot: Slot, subject: Identity, cluster: string): Promise<Lookup> {
    const { ttlMs, graceMs, namespacesByKind, now } = this.options;
    const started = now();
    const { known, failure } = slot;
    const age = known ? started - known.at : Number.POSITIVE_INFINITY;
    const complete = known !== null && (known.grants.isTotal || known.grants.covers(namespacesByKind(cluster)));
    const due = age >= ttlMs * RENEW_FROM;
    if ((due || !complete) && (!failure || started - failure.at >= Math.min(RETRY_MS, ttlMs))) {
      slot.asking ??= Promise.race([
        this.survey(slot, subject, cluster, !due),
        sleep(PATIENCE_MS, null, { ref: false }),
      ]);
    }
    // A cluster that has just failed delays nobody again.
    const justFailed = failure !== null && started - failure.at < 2 * RETRY_MS;
    if ((age >= ttlMs || !complete) && !justFailed) await slot.asking;

    const latest = slot.known;
    if (latest && (started - latest.at < ttlMs || latest !== known)) return { grants: latest.grants, trouble: null };
    if (slot.failure?.forbidden) return { grants: null, trouble: 'reviews-forbidden' };
    if (!latest) return { grants: null, trouble: 'unreachable' };
    // A refusal can safely stand for as long as the silence lasts.
    if (now() - latest.at < graceMs || latest.grants.isEmpty) return { grants: latest.grants, trouble: 'unreachable' };
    return { grants: null, trouble: 'unreachable', lapsed: true };
  }

  private async survey(slot: Slot, subject: Identity, cluster: string, fresh: boolean): Promise<void> {
    const { mayList, namespacesByKind, onChange, now } = this.options;
    const { known, failure } = slot;
    const began = now();
    try {
      const grants = await surveyGrants({
        mayList: mayList(subject, cluster),
        namespacesByKind: () => namespacesByKind(cluster),
        last: known && { grants: known.grants, fresh },
      });
      slot.known = { grants, at: fresh && known ? known.at : began };
      slot.failure = null;
      const answeredWithout = failure !== null || now() - began >= PATIENCE_MS;
      if (answeredWithout || (known && known.grants.digest !== grants.digest)) onChange();
    } catch (error) {
      slot.failure = { forbidden: hasStatus(error, 403), at: now() };
    } finally {
      slot.asking = null;
    }
  }
}
