import type { Clusters } from '../fleet/collector/clusters';
import { watchEvents } from '../fleet/watch-events';
import { fluxKind } from '../flux/kinds';
import { redactText } from '../flux/redact';
import { fluxEventOf } from '../flux/run-event';
import { type JsonObject, record, text } from '../formats/json';
import type { WarningRecord } from './record/actions-and-warnings';

const MAX_MESSAGE = 4096;

/** Null for an Event that is not about a Flux object. */
export function warningOf(cluster: string, event: JsonObject): WarningRecord | null {
  const about = event.type === 'Warning' && fluxEventOf(cluster, event);
  if (!about) return null;
  const { ref, uid, at, count } = about;
  // Helm's log lines repeat rendered manifests, whatever they hold.
  const [message = ''] = (text(event.message) ?? '').split(/\s*Last Helm logs:/);
  return {
    ref,
    uid,
    reason: text(event.reason) ?? 'Warning',
    message: redactText(message).slice(0, MAX_MESSAGE),
    revision: text(record(record(event.metadata).annotations)[`${fluxKind(ref.kind)?.group}/revision`]),
    at,
    count,
  };
}

/** Watches each cluster's warning Events. Returns how to stop. */
export const watchWarnings = (clusters: Clusters, onEvent: (warning: WarningRecord) => void): (() => void) =>
  watchEvents(clusters, { fieldSelector: 'type=Warning', convert: warningOf, onEvent });
