import type { JsonObject } from '../formats/json';
import { hasStatus } from '../kube/error';
import { resourcePath } from '../kube/paths';
import { type Reflector, reflect } from '../kube/reflector';
import type { Clusters } from './collector/clusters';

const EVENTS = { group: '', version: 'v1', plural: 'events' };
/** Nothing shown as current rests on these, so the watch may be long and a refusal is seldom tried again. */
const TIMINGS = { watchSeconds: 240, pollMs: 60_000, forbiddenBackoffMs: 600_000 };

export interface EventWatch<T> {
  fieldSelector: string;
  /** Null leaves an Event out. */
  convert(cluster: string, event: JsonObject): T | null;
  /** The order of Events of one second. */
  rank?(event: T): number;
  /** Called oldest first. `listed` is for one that happened before the watch began. */
  onEvent(event: T, listed: boolean): void;
}

/** Watches each cluster's Events, in its own namespaces where it may not in all. Returns how to stop. */
export function watchEvents<T extends { at: number }>(clusters: Clusters, options: EventWatch<T>): () => void {
  const { fieldSelector, convert, rank = () => 0, onEvent } = options;
  const running = new Map<string, Reflector[]>();
  const stop = (cluster: string): void => {
    for (const reflector of running.get(cluster) ?? []) reflector.stop();
    running.delete(cluster);
  };
  const watch = (cluster: string, namespaces: (string | null)[]): void => {
    stop(cluster);
    const client = clusters.client(cluster);
    if (!client) return;
    const reflectors = namespaces.map((namespace) => {
      let newest = 0;
      const tell = (event: T, listed: boolean): void => {
        newest = Math.max(newest, event.at);
        onEvent(event, listed);
      };
      return reflect({
        client,
        path: resourcePath(EVENTS, { namespace }),
        fieldSelector,
        timings: TIMINGS,
        convert: (event) => convert(cluster, event),
        onList(events) {
          const unseen = events.filter(({ at }) => at > newest);
          for (const event of unseen.sort((a, b) => a.at - b.at || rank(a) - rank(b))) tell(event, true);
        },
        onUpsert: (event) => tell(event, false),
        onDelete: () => {},
        onError: (error) => {
          const own = clusters.namespaces(cluster).filter((each) => /^[a-z0-9-]+$/.test(each));
          if (namespace === null && hasStatus(error, 403) && own.length > 0) watch(cluster, own);
        },
      });
    });
    running.set(cluster, reflectors);
  };

  for (const name of clusters.names()) watch(name, [null]);
  const unsubscribe = clusters.subscribe(({ type, name }) => (type === 'removed' ? stop(name) : watch(name, [null])));
  return () => {
    unsubscribe();
    for (const name of [...running.keys()]) stop(name);
  };
}
