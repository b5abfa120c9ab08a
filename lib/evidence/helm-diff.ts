import { parse } from 'yaml';
import type { Diff, DiffLine, HelmDiff } from '../api/evidence';
import { type JsonObject, record, records, text } from '../flux/json';
import { comparingMask, type Mask, maskValues, outlineObject, redactObject } from '../flux/redact-object';
import { boundedDiff, diffLines } from './yaml-diff';

const MAX_PARSED = 2 * 1024 * 1024;

const documentsOf = (release: JsonObject | null): Set<string> =>
  new Set((text(release?.manifest) ?? '').split(/^---[ \t]*\r?$/m).map((document) => document.trim()));

/** The objects of one side that the other does not hold letter for letter, by kind and name. */
function changedObjects(own: Set<string>, other: Set<string>, notes: Set<string>): Map<string, JsonObject> {
  const objects = new Map<string, JsonObject>();
  let parsed = 0;
  for (const document of own) {
    if (other.has(document)) continue;
    parsed += document.length;
    if (parsed > MAX_PARSED) {
      notes.add('Only the first 2 MiB of changed manifests are compared.');
      break;
    }
    try {
      const object = record(parse(document, { uniqueKeys: false, logLevel: 'error' }));
      const { namespace, name } = record(object.metadata);
      if (object.kind) objects.set(`${object.kind} ${namespace ? `${namespace}/` : ''}${name}`, object);
    } catch {
      notes.add('A manifest that is not valid YAML is left out.');
    }
  }
  return objects;
}

function manifestDiff(from: JsonObject | null, to: JsonObject, open: boolean): Diff {
  const notes = new Set<string>();
  const [old, now] = [documentsOf(from), documentsOf(to)];
  const [before, after] = [changedObjects(old, now, notes), changedObjects(now, old, notes)];
  const mask = comparingMask();
  const shown = (object: JsonObject | undefined, id: string): unknown =>
    object && (open ? redactObject : outlineObject)(object, mask, id);
  const lines = [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((id): DiffLine[] => {
    const changes = diffLines(shown(before.get(id), id), shown(after.get(id), id));
    return changes.length > 0 ? [{ type: 'gap', text: id }, ...changes.slice(changes[0]?.type === 'gap' ? 1 : 0)] : [];
  });
  return boundedDiff(lines, [...notes]);
}

/** Helm stores values merged, so with a Secret among their sources only those that are written inline are known not to be its data. */
function inlineOnly(spec: JsonObject, secrets: JsonObject[], hide: Mask): Mask {
  const inline = new Map<string, unknown>();
  maskValues(spec.values, (path, value) => inline.set(path, value));
  // A `targetPath` overrides even an inline value.
  const overridden = secrets.flatMap(({ targetPath }) => text(targetPath)?.split(/[.[]/, 1) ?? []);
  return (path, value) => {
    const safe = inline.has(path) && (inline.get(path) === value || !overridden.includes(path.split('\n')[1] ?? ''));
    return safe ? value : hide(path, value);
  };
}

/** `reveal` is the HelmRelease's spec, given only when the values are to be shown. Secret data is masked either way. */
export function helmDiff(from: JsonObject | null, to: JsonObject, reveal: JsonObject | null): HelmDiff {
  const secrets = records(reveal?.valuesFrom).filter(({ kind }) => kind === 'Secret');
  const open = reveal !== null && secrets.length === 0;
  const hide = comparingMask();
  const mask: Mask = open ? (_path, value) => value : reveal ? inlineOnly(reveal, secrets, hide) : hide;
  const values = diffLines(
    from ? maskValues(record(from.config), mask) : undefined,
    maskValues(record(to.config), mask),
    8,
  );
  const notes =
    secrets.length > 0
      ? [
          'Some values come from a Secret, so only those written in the HelmRelease are revealed, and the manifest stays masked.',
        ]
      : [];
  return { values: boundedDiff(values, notes), manifest: manifestDiff(from, to, open), revealed: reveal !== null };
}
