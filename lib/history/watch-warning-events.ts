import type { Clusters } from '../fleet/collector/clusters';
import { fluxKind } from '../flux/kinds';
import { redactText } from '../flux/redact';
import { type JsonObject, number, record, text, time } from '../formats/json';
import { msOrNull } from '../formats/time';
import { hasStatus } from '../kube/error';
import { resourcePath } from '../kube/paths';
import { type Reflector, reflect } from '../kube/reflector';
import type { WarningRecord } from './record/actions-and-warnings';

const EVENTS = { group: '', version: 'v1', plural: 'events' };
const MAX_MESSAGE = 4096;
/** Nothing shown as current rests on these, so the watch may be long and a refusal is seldom tried again. */
const TIMINGS = { watchSeconds: 240, pollMs: 60_000, forbiddenBackoffMs: 600_000 };

/** Null for an Event that is not about a Flux object. */
export function warningOf(cluster: string, event: JsonObject): WarningRecord | null {
  const about = record(event.involvedObject);
  const [kind, name] = [text(about.kind), text(about.name)];
  const group = kind && fluxKind(kind)?.group;
  if (!kind || !name || !group || event.type !== 'Warning' || !text(about.apiVersion)?.startsWith(`${group}/`))
    return null;
  const metadata = record(event.metadata);
  const series = record(event.series);
  const at = msOrNull(
    time(series.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? metadata.creationTimestamp),
  );
  if (at === null) return null;
  // Helm's log lines repeat rendered manifests, whatever they hold.
  const [message = ''] = (text(event.message) ?? '').split(/\s*LatestRow Helm logs:/);
  return {
    ref: { cluster, kind, namespace: text(about.namespace) ?? '', name },
    uid: text(about.uid),
    reason: text(event.reason) ?? 'Warning',
    message: redactText(message).slice(0, MAX_MESSAGE),
    revision: text(record(metadata.annotations)[`${group}/revision`]),
    at,
    count: Math.min(Math.max(1, Math.trunc(number(series.count ?? event.count) ?? 1)), 1e9),
  };
}

/** Watches each cluster's warning Events, in its own namespaces where it may not in all. Returns how to stop. */
export function watchWarnings(clusters: Clusters, onWarning: (warning: WarningRecord) => void): () => void {
  const running = new Map<string, Reflector[]>();
  const stop = (cluster: string): void => {
    for (const reflector of running.get(cluster) ?? []) reflector.stop();
    running.delete(cluster);
  };
  const watch = (cluster: string, namespaces: (string | null)[]): void => {
    stop(cluster);
    const client = clusters.client(cluster);
    if (!client) return;
    const reflectors = namespaces.map((namespace) =>
      reflect({
        client,
        path: resourcePath(EVENTS, { namespace }),
        fieldSelector: 'type=Warning',
        timings: TIMINGS,
        convert: (event) => warningOf(cluster, event),
        onList: (warnings) => warnings.sort((a, b) => a.at - b.at).forEach(onWarning),
        onUpsert: onWarning,
        onDelete: () => {},
        onError: (error) => {
          const own = clusters.namespaces(cluster).filter((each) => /^[a-z0-9-]+$/.test(each));
          if (namespace === null && hasStatus(error, 403) && own.length > 0) watch(cluster, own);
        },
      }),
    );
    running.set(cluster, reflectors);
  };

  for (const name of clusters.names()) watch(name, [null]);
  const unsubscribe = clusters.subscribe(({ type, name }) => (type === 'removed' ? stop(name) : watch(name, [null])));
  return () => {
    unsubscribe();
    for (const name of [...running.keys()]) stop(name);
  };
}
