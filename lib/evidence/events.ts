import type { Events, KubeEvent } from '../api/evidence';
import type { Ref } from '../api/ref';
import { redactText } from '../flux/redact';
import { type JsonObject, number, record, text, time } from '../formats/json';
import { core, type Reader } from './cluster-reader';

const MAX_EVENTS = 100;
const MAX_MESSAGE = 4096;

function eventOf(raw: JsonObject): KubeEvent {
  const series = record(raw.series);
  const message = text(raw.message) ?? '';
  return {
    at:
      time(series.lastObservedTime) ??
      time(raw.lastTimestamp) ??
      time(raw.eventTime) ??
      time(record(raw.metadata).creationTimestamp),
    type: text(raw.type) ?? 'Normal',
    reason: text(raw.reason) ?? '',
    message: redactText(message.slice(0, MAX_MESSAGE)) + (message.length > MAX_MESSAGE ? '… [cut at 4 KiB]' : ''),
    count: number(series.count) ?? number(raw.count) ?? 1,
  };
}

/** Newest first. */
export async function readEvents(reader: Reader, { kind, namespace, name }: Omit<Ref, 'cluster'>): Promise<Events> {
  const fieldSelector = `involvedObject.kind=${kind},involvedObject.name=${name}`;
  const { items, cut } = await reader.list(core('events'), namespace, { fieldSelector });
  const events = items.map(eventOf).sort((a, b) => Date.parse(b.at ?? '0') - Date.parse(a.at ?? '0'));
  const notes =
    events.length > MAX_EVENTS
      ? [`The newest ${MAX_EVENTS} of ${cut ? 'the first ' : ''}${events.length} events are shown.`]
      : [];
  return { items: events.slice(0, MAX_EVENTS), notes };
}
