import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { hasStatus } from '../kube/error';
import type { Identity } from './caller';
import type { NamespacesByKind } from './namespaces-by-kind';
import { fetchGrants, type MayList, type ReadGrants } from './read-grants';

/** How long a request waits for a cluster before it makes do with what is known. */
const WAIT_MS = 3000;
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
  problem: 'unreachable' | 'reviews-forbidden' | null;
  /** The user had rights here until the grace ran out. */
  expired?: true;
  /** The last answer, however old, was that they may not list everything. */
  wasLimited?: boolean;
}

interface CacheEntry {
  lastAnswer: { grants: ReadGrants; at: number } | null;
  failure: { forbidden: boolean; at: number } | null;
  /** Settles with the refresh that is under way, or after WAIT_MS. */
  pending: Promise<unknown> | null;
}

/** Each cluster's read decisions for each user: briefly cached, and held for a bounded time while the cluster is unreachable. */
export class GrantCache {
  private readonly subjects = new LRUCache<string, Map<string, CacheEntry>>({ max: 2000 });

  constructor(private readonly options: GrantCacheOptions) {}

  async lookup(subject: Identity, clusters: readonly string[]): Promise<Map<string, Lookup>> {
    const key = JSON.stringify(subject);
    const entries = this.subjects.get(key) ?? new Map<string, CacheEntry>();
    this.subjects.set(key, entries);
    const lookups = clusters.map(async (cluster): Promise<[string, Lookup]> => {
      const entry = entries.get(cluster) ?? { lastAnswer: null, failure: null, pending: null };
      entries.set(cluster, entry);
      return [cluster, await this.read(entry, subject, cluster)];
    });
    return new Map(await Promise.all(lookups));
  }

  /** For a context that now leads elsewhere, or is gone. */
  forget(cluster: string): void {
    for (const entries of this.subjects.values()) entries.delete(cluster);
  }

  private async read(entry: CacheEntry, subject: Identity, cluster: string): Promise<Lookup> {
    const { ttlMs, graceMs, namespacesByKind, now } = this.options;
    const started = now();
    const { lastAnswer, failure } = entry;
    const age = lastAnswer ? started - lastAnswer.at : Number.POSITIVE_INFINITY;
    const complete =
      lastAnswer !== null && (lastAnswer.grants.isTotal || lastAnswer.grants.covers(namespacesByKind(cluster)));
    const due = age >= ttlMs * RENEW_FROM;
    if ((due || !complete) && (!failure || started - failure.at >= Math.min(RETRY_MS, ttlMs))) {
      entry.pending ??= Promise.race([
        this.refresh(entry, subject, cluster, !due),
        sleep(WAIT_MS, null, { ref: false }),
      ]);
    }
    // A cluster that has just failed delays nobody again.
    const justFailed = failure !== null && started - failure.at < 2 * RETRY_MS;
    if ((age >= ttlMs || !complete) && !justFailed) await entry.pending;

    const latest = entry.lastAnswer;
    if (latest && (started - latest.at < ttlMs || latest !== lastAnswer))
      return { grants: latest.grants, problem: null };
    const wasLimited = latest?.grants.isTotal === false;
    if (entry.failure?.forbidden) return { grants: null, problem: 'reviews-forbidden', wasLimited };
    if (!latest) return { grants: null, problem: 'unreachable' };
    // A refusal can safely stand for as long as the outage lasts.
    if (now() - latest.at < graceMs || latest.grants.isEmpty) return { grants: latest.grants, problem: 'unreachable' };
    return { grants: null, problem: 'unreachable', expired: true, wasLimited };
  }

  private async refresh(entry: CacheEntry, subject: Identity, cluster: string, fresh: boolean): Promise<void> {
    const { mayList, namespacesByKind, onChange, now } = this.options;
    const { lastAnswer, failure } = entry;
    const began = now();
    try {
      const grants = await fetchGrants({
        mayList: mayList(subject, cluster),
        namespacesByKind: () => namespacesByKind(cluster),
        last: lastAnswer && { grants: lastAnswer.grants, fresh },
      });
      entry.lastAnswer = { grants, at: fresh && lastAnswer ? lastAnswer.at : began };
      entry.failure = null;
      const answeredWithout = failure !== null || now() - began >= WAIT_MS;
      if (answeredWithout || (lastAnswer && lastAnswer.grants.digest !== grants.digest)) onChange();
    } catch (error) {
      entry.failure = { forbidden: hasStatus(error, 403), at: now() };
    } finally {
      entry.pending = null;
    }
  }
}
