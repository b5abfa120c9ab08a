import type { Rival } from '../analysis/status/lookups';
import type { Ref } from '../api/ref';
import { parseInventoryId } from '../flux/inventory-id';
import type { FluxObject } from '../flux/object';
import { type JsonObject, record, records, text } from '../formats/json';
import { orNote, type Reader } from './cluster-reader';

const AUTOSCALERS = { group: 'autoscaling', version: 'v2', plural: 'horizontalpodautoscalers' };
const FLUX_MANAGER = /^(?:kustomize-controller|helm-controller)/;

/** The last to have written to an object since Flux did, other than to its status. */
export function lastWriter(metadata: JsonObject): { manager: string; scales: boolean } | null {
  const writes = records(metadata.managedFields)
    .filter(({ subresource }) => subresource !== 'status')
    .map(({ manager, time, subresource }) => ({
      manager: text(manager) ?? '',
      scales: subresource === 'scale',
      // The API server gives no time to a write through `scale`. Flux's next apply removes that entry.
      at: text(time) ?? '9999',
    }))
    .sort((a, b) => b.at.localeCompare(a.at));
  const fluxAt = writes.find(({ manager }) => FLUX_MANAGER.test(manager))?.at ?? '';
  const last = writes.find(({ manager, at }) => !FLUX_MANAGER.test(manager) && at >= fluxAt);
  return last ? { manager: last.manager, scales: last.scales } : null;
}

/** Who changes an object that this owner applies; null where that cannot be read, or nobody has since Flux's last run. */
export async function readRival(reader: Reader, owner: FluxObject, target: Ref): Promise<Rival | null> {
  const { kind, namespace, name } = target;
  // Even a Secret's metadata can hold its data.
  if (kind === 'Secret') return null;
  const notes = new Set<string>();
  const group = owner.inventory?.map(parseInventoryId).find((each) => each?.kind === kind && each.name === name)?.group;
  const resource = (await orNote(notes, reader.discovery()))?.resources.find(
    (each) => each.kind === kind && each.group === (group ?? each.group),
  );
  const [live] = (resource && (await orNote(notes, reader.named(resource, namespace, name, true)))) ?? [];
  const writer = live ? lastWriter(record(live.metadata)) : null;
  // An autoscaler may be present and not be what Flux undoes.
  if (!writer?.scales || writer.manager.startsWith('kubectl')) return writer;
  const autoscaler = (await orNote(notes, reader.list(AUTOSCALERS, namespace)))?.items.find(({ spec }) => {
    const scaled = record(record(spec).scaleTargetRef);
    return scaled.kind === kind && scaled.name === name;
  });
  const its = text(record(autoscaler?.metadata).name);
  return its ? { autoscaler: { ...target, kind: 'HorizontalPodAutoscaler', name: its } } : writer;
}
