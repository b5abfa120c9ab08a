import { isRecord, type JsonObject, record } from '../../formats/json';
import type { ManagedFields } from '../cluster';

/** RFC 7386. Changes neither argument, and shares what it can with both. */
export function mergePatch(target: unknown, patch: JsonObject): JsonObject {
  const result = new Map(Object.entries(record(target)));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) result.delete(key);
    else if (value !== undefined) result.set(key, isRecord(value) ? mergePatch(result.get(key), value) : value);
  }
  return Object.fromEntries(result);
}

/** The merge patch that an apply amounts to: what is wanted, less what its manager applied before and now omits. */
export function applyAsPatch(before: JsonObject, wanted: JsonObject): JsonObject {
  const patch = { ...wanted };
  for (const [key, old] of Object.entries(before)) {
    const value = wanted[key];
    const isMap = key === 'labels' || key === 'annotations';
    if (isRecord(old) && (isRecord(value) || (isMap && value === undefined)))
      patch[key] = applyAsPatch(old, record(value));
    else if (value === undefined && old !== undefined) patch[key] = null;
  }
  return patch;
}

const UNMANAGED = new Set(['apiVersion', 'kind', 'name', 'namespace', 'resourceVersion', 'uid']);

/** The fields that a patch names, in `fieldsV1` form; `release` gives the patch that gives them up instead. */
function fieldsOf(patch: JsonObject, release: boolean, depth = 0): JsonObject {
  const fields: JsonObject = {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === undefined || (depth < 2 && UNMANAGED.has(key))) continue;
    fields[`f:${key}`] = isRecord(value) ? fieldsOf(value, release, depth + 1) : release || value === null ? null : {};
  }
  return fields;
}

function without(fields: JsonObject, released: JsonObject): JsonObject {
  const kept = Object.entries(fields).flatMap(([key, value]): [string, unknown][] => {
    const gone = released[key];
    if (gone === undefined) return [[key, value]];
    const rest = gone === null ? {} : without(record(value), record(gone));
    return Object.keys(rest).length > 0 ? [[key, rest]] : [];
  });
  return Object.fromEntries(kept);
}

type Writer = Pick<ManagedFields, 'manager' | 'operation' | 'apiVersion' | 'time' | 'subresource'>;

/** Gives the patch's fields to its writer and takes them from everyone else. */
export function recordWriter(entries: ManagedFields[], writer: Writer, patch: JsonObject): ManagedFields[] {
  const isWriter = ({ manager, operation, subresource }: ManagedFields): boolean =>
    manager === writer.manager && operation === writer.operation && subresource === writer.subresource;
  if (writer.subresource) {
    const entry: ManagedFields = { ...writer, fieldsType: 'FieldsV1', fieldsV1: { 'f:status': {} } };
    return [...entries.filter((each) => !isWriter(each)), entry];
  }
  const released = fieldsOf(patch, true);
  const rest = entries.map((entry) => ({ ...entry, fieldsV1: without(entry.fieldsV1, released) }));
  const set = mergePatch({}, patch);
  const taken = Object.entries(fieldsOf(set, false)).filter(([, value]) => Object.keys(record(value)).length > 0);
  const own: ManagedFields = {
    ...writer,
    fieldsType: 'FieldsV1',
    fieldsV1: mergePatch(rest.find(isWriter)?.fieldsV1, Object.fromEntries(taken)),
  };
  return [...rest.filter((each) => !isWriter(each)), own].filter(({ fieldsV1 }) => Object.keys(fieldsV1).length > 0);
}
