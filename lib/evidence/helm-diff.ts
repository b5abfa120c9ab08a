import { parse } from 'yaml';
import type { Diff, DiffLine, HelmDiff } from '../api/evidence';
import { comparingMask, type Mask, maskValues, outlineObject, redactObject } from '../flux/redact-object';
import { type JsonObject, record, text } from '../formats/json';
import { isOpen, readsSecret } from './helm-values-visibility';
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

function leavesOf(value: unknown, root = ''): Map<string, unknown> {
  const leaves = new Map<string, unknown>();
  maskValues(value, (path, leaf) => leaves.set(path, leaf), root);
  return leaves;
}

/** An open object, and its closed counterpart with only the values that they share, so that those do not seem changed. */
function openBesideClosed(open: unknown, closed: unknown, mask: Mask, id: string): [unknown, unknown] {
  const shown = redactObject(open, mask, id);
  const [raw, redacted] = [leavesOf(open, id), leavesOf(shown, id)];
  const shared: Mask = (path, value) => (raw.get(path) === value ? redacted.get(path) : undefined) ?? mask(path, value);
  return [shown, outlineObject(closed, shared, id)];
}

function manifestDiff(from: JsonObject | null, to: JsonObject, opened: JsonObject[], notes: Set<string>): Diff {
  const [old, now] = [documentsOf(from), documentsOf(to)];
  const [before, after] = [changedObjects(old, now, notes), changedObjects(now, old, notes)];
  const [fromOpen, toOpen] = [from !== null && opened.includes(from), opened.includes(to)];
  const mask = comparingMask();
  function sides(id: string): unknown[] {
    const [was, is] = [before.get(id), after.get(id)];
    if (was && is && fromOpen && !toOpen) return openBesideClosed(was, is, mask, id);
    if (was && is && toOpen && !fromOpen) return openBesideClosed(is, was, mask, id).reverse();
    const shown = (object: JsonObject | undefined, open: boolean): unknown =>
      object && (open ? redactObject : outlineObject)(object, mask, id);
    return [shown(was, fromOpen), shown(is, toOpen)];
  }
  const lines = [...new Set([...before.keys(), ...after.keys()])].sort().flatMap((id): DiffLine[] => {
    const [was, is] = sides(id);
    const changes = diffLines(was, is);
    return changes.length > 0 ? [{ type: 'gap', text: id }, ...changes.slice(changes[0]?.type === 'gap' ? 1 : 0)] : [];
  });
  return boundedDiff(lines, [...notes]);
}

function whyMasked(closed: JsonObject[], spec: JsonObject): string {
  if (readsSecret(spec))
    return 'Some values come from a Secret, so only those written in the HelmRelease are revealed.';
  const versions = closed
    .map(({ version }) => (typeof version === 'number' ? `v${version}` : 'a release'))
    .join(' and ');
  return `The present spec does not account for the values of ${versions}, which may have come from a Secret. Only those that are the same today are revealed; a masked value on a changed line did change.`;
}

/**
 * `reveal` is the HelmRelease's spec, given only when the values are to be shown. Secret data is masked either way.
 * `helmRelease` is the whole object from the same read: without its status, values from a ConfigMap stay masked too.
 */
export function helmDiff(
  from: JsonObject | null,
  to: JsonObject,
  reveal: JsonObject | null,
  helmRelease: JsonObject = {},
): HelmDiff {
  const releases = from ? [from, to] : [to];
  const opened = releases.filter((release) => reveal && isOpen(release, reveal, helmRelease));
  const closed = releases.filter((release) => !opened.includes(release));
  const known = [reveal?.values, ...opened.map(({ config }) => config)].map((values) => leavesOf(record(values)));
  const hide = comparingMask();
  const mask: Mask = (path, value) => (known.some((leaves) => leaves.get(path) === value) ? value : hide(path, value));
  const shown = (release: JsonObject): unknown =>
    maskValues(record(release.config), opened.includes(release) ? (_path, value) => value : mask);
  const notes = reveal && closed.length > 0 ? [whyMasked(closed, reveal)] : [];
  const manifestNotes = new Set(notes.map(() => 'Where the values of a release stay masked, so do its manifests.'));
  return {
    values: boundedDiff(diffLines(from ? shown(from) : undefined, shown(to), 8), notes),
    manifest: manifestDiff(from, to, opened, manifestNotes),
    revealed: reveal !== null,
  };
}
