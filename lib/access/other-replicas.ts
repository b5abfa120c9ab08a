import { LRUCache } from 'lru-cache';
import type { Storage } from '../db/storage';
import { codeOf } from '../errors/user-error';

/** On `/readyz`: `away` or `reachable`. */
export const DATABASE_HEADER = 'headway-database';

const ANNOUNCEMENT = 'replica ';
/** A replica that has not announced itself for this long, while the database answered, is gone. */
const GONE_MS = 60_000;
const PROBE_MS = 2000;

async function lacksDatabase(url: string): Promise<boolean> {
  try {
    const init = { method: 'HEAD', redirect: 'manual', signal: AbortSignal.timeout(PROBE_MS) } as const;
    return (await fetch(`${url}/readyz`, init)).headers.get(DATABASE_HEADER) !== 'reachable';
  } catch (error) {
    // A replica that has stopped revokes nothing. One that does not answer may.
    return error instanceof Error && codeOf(error.cause) === 'ECONNREFUSED';
  }
}

/** Tells an outage of the database from this replica's being cut off, in which the others go on revoking. */
export class OtherReplicas {
  private readonly heardAt = new Map<string, number>();
  private readonly answers = new LRUCache<string, boolean>({ max: 100, ttl: PROBE_MS, fetchMethod: lacksDatabase });

  constructor(
    private readonly storage: Pick<Storage, 'peers' | 'isReachable'>,
    private readonly ownUrl: string,
  ) {
    storage.peers.subscribe((message) => {
      if (!message?.startsWith(ANNOUNCEMENT)) return;
      const url = message.slice(ANNOUNCEMENT.length);
      const isNew = !this.heardAt.has(url);
      this.heardAt.set(url, Date.now());
      if (isNew) this.announce();
    });
    this.announce();
  }

  /** Call it every few seconds. */
  announce(): void {
    if (!this.storage.isReachable()) return;
    this.storage.peers.send(ANNOUNCEMENT + this.ownUrl);
    for (const [url, at] of this.heardAt) if (Date.now() - at > GONE_MS) this.heardAt.delete(url);
  }

  readonly isAwayForAll = async (): Promise<boolean> =>
    (await Promise.all([...this.heardAt.keys()].map((url) => this.answers.fetch(url)))).every(Boolean);
}
