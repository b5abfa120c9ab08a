/** What a kustomize patch does to the variables in use. In doubt a use is dropped, and none is added. */
import { type JsonObject, record, records, text } from '../../formats/json';
import { documentsIn, leavesOf, type Manifest, OPT_OUT, usesIn } from './manifest';

const LITERAL = /^[\w.:-]+$/;
/** Kustomize merges the lists of these kinds by name, and replaces those of custom resources. */
const MERGES_LISTS = /^(?:Deployment|StatefulSet|DaemonSet|Job|CronJob|Pod)$/;

function selects(target: JsonObject, { kind, name }: Manifest): 'yes' | 'maybe' | 'no' {
  const [wantedKind, wantedName] = [text(target.kind) ?? kind, text(target.name) ?? name];
  if (wantedKind !== kind && LITERAL.test(wantedKind)) return 'no';
  // A name may have gained a prefix or a suffix on the way.
  if (!wantedName.includes(name) && LITERAL.test(wantedName)) return 'no';
  return wantedKind === kind && wantedName === name && !target.labelSelector && !target.annotationSelector
    ? 'yes'
    : 'maybe';
}

const upToList = (path: string, item: RegExp): string => path.slice(0, item.exec(path)?.index);

/** The fields whose old values may be gone after this patch. */
function overwritten(patch: unknown, { kind }: Manifest): string[] {
  if (Array.isArray(patch)) {
    return records(patch).flatMap(({ op, path }) => {
      const pointer = text(path) ?? '';
      if (op === 'test' || pointer.endsWith('/-')) return [];
      return upToList(pointer, /\/\d+(?=\/|$)/).replaceAll('~1', '/');
    });
  }
  const replaced = MERGES_LISTS.test(kind) ? /\/\d+(?=\/|$)|\/\$patch$/ : /\/(?:\d+(?=\/|$)|name=|\$patch$)/;
  return [...leavesOf(patch)].map(([path]) => upToList(path, replaced));
}

export function applyPatch(manifests: Manifest[], source: string, target: unknown, file: string): void {
  for (const patch of documentsIn(source)) {
    const { metadata, ...body } = record(patch);
    const { name, namespace: _, ...marks } = record(metadata);
    const selector = target ? record(target) : { kind: body.kind, name };
    const fields = Array.isArray(patch) ? patch : { ...body, metadata: marks };
    const added = Array.isArray(fields)
      ? records(fields).flatMap(({ path, value }) => usesIn(value, file, text(path) ?? ''))
      : usesIn(fields, file);
    const optsOut = JSON.stringify(patch).replaceAll('~1', '/').includes(OPT_OUT);
    for (const manifest of manifests) {
      const match = selects(selector, manifest);
      if (match === 'no') continue;
      const gone = overwritten(fields, manifest);
      const kept = manifest.uses.filter(({ path }) => !gone.some((each) => `${path}/`.startsWith(`${each}/`)));
      manifest.uses = match === 'yes' ? [...kept, ...added] : kept;
      manifest.keys.push(...[body.data, body.stringData].flatMap((data) => Object.keys(record(data))));
      manifest.optsOut ||= optsOut;
    }
  }
}
