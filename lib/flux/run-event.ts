import type { Ref } from '../api/ref';
import { type JsonObject, number, record, text, time } from '../formats/json';
import { msOrNull } from '../formats/time';
import { fluxKind } from './kinds';

/** What every Event about a Flux object tells. Times are by its cluster's clock. */
export interface FluxEvent {
  ref: Ref;
  uid: string | null;
  /** Kubernetes counts repeats of one message in one Event: this many, from `firstAt` to `at`. */
  count: number;
  firstAt: number;
  at: number;
}

/** Null for an Event that is not about a Flux object. */
export function fluxEventOf(cluster: string, event: JsonObject): FluxEvent | null {
  const about = record(event.involvedObject);
  const [kind, name] = [text(about.kind), text(about.name)];
  const group = kind && fluxKind(kind)?.group;
  if (!kind || !name || !group || !text(about.apiVersion)?.startsWith(`${group}/`)) return null;
  const series = record(event.series);
  const created = record(event.metadata).creationTimestamp;
  const at = msOrNull(time(series.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? created));
  if (at === null) return null;
  return {
    ref: { cluster, kind, namespace: text(about.namespace) ?? '', name },
    uid: text(about.uid),
    count: Math.min(Math.max(1, Math.trunc(number(series.count ?? event.count) ?? 1)), 1e9),
    firstAt: msOrNull(time(event.firstTimestamp)) ?? at,
    at,
  };
}

/** What a run did to one applied object, or for `changed` and `removed`, how it found that object drifted. */
export interface Change {
  action: 'created' | 'configured' | 'deleted' | 'changed' | 'removed';
  target: Ref;
}

export interface RunEvent extends FluxEvent {
  changes: Change[];
  /** A Kustomization's last Event of a run that succeeded. */
  endsRun: boolean;
}

const COMBINED = '(combined from similar events): ';
const CHANGE = /^(\w{1,64})\/(?:([\w.-]{1,63})\/)?([\w.:@-]{1,253}) (created|configured|deleted|changed|removed)\b/gm;
const MAX_CHANGES = 2000;

/** Reads Flux's lines of the form `Kind/namespace/name action`. */
export const changesIn = (cluster: string, message: string): Change[] =>
  [...message.matchAll(CHANGE)].slice(0, MAX_CHANGES).map(([, kind = '', namespace = '', name = '', action]) => ({
    action: action as Change['action'],
    target: { cluster, kind, namespace, name },
  }));

/** Null for an Event that tells neither of changes nor of a run's end. */
export function runEventOf(cluster: string, event: JsonObject): RunEvent | null {
  // A failed apply lists what it did until then, and is tried again sooner than the interval.
  if (event.type !== 'Normal' && event.reason !== 'DriftDetected') return null;
  const about = fluxEventOf(cluster, event);
  const whole = text(event.message) ?? '';
  const combined = whole.startsWith(COMBINED);
  const message = combined ? whole.slice(COMBINED.length) : whole;
  const endsRun = message.startsWith('Reconciliation finished');
  const changes = endsRun ? [] : changesIn(cluster, message);
  if (!about || (!endsRun && changes.length === 0)) return null;
  // A combined Event counts other messages too.
  return { ...about, ...(combined && { count: 1, firstAt: about.at }), changes, endsRun };
}
