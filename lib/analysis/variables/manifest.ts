/** A manifest, reduced to the variables that it uses. No value is kept. */
import { parseDocument } from 'yaml';
import { isRecord, type JsonObject, record, records, text } from '../../formats/json';

export const OPT_OUT = 'kustomize.toolkit.fluxcd.io/substitute';

export interface Use {
  name: string;
  /** The field, as `/spec/containers/name=app/image`. */
  path: string;
  file: string;
}

export interface Manifest {
  kind: string;
  name: string;
  /** Whether Flux passes over it when it substitutes. */
  optsOut: boolean;
  uses: Use[];
  /** For a ConfigMap or a Secret, its keys, which SOPS leaves readable. */
  keys: string[];
}

const VARIABLE = /\$\$|\$\{#?(\w{1,200})([^}]{0,1000})\}/g;
const HAS_DEFAULT = /^:?[-=+?]/;
const MAX_DEPTH = 100;
/** Parsing takes about a second for each megabyte, and nearly all that is large is a CRD. */
const MAX_DOCUMENT = 1_000_000;
const MAX_PLAIN_DOCUMENT = 30_000;

/** The variables that become nothing when they are not set. `$$` is an escaped `$`. */
export const variablesIn = (source: string): string[] =>
  [...source.matchAll(VARIABLE)].flatMap(([, name, rest = '']) => (name && !HAS_DEFAULT.test(rest) ? name : []));

/** Each scalar with its path. A list's items go by their names where they have one, as in a strategic merge. */
export function* leavesOf(value: unknown, path = '', depth = 0): Generator<[path: string, value: unknown]> {
  if (depth > MAX_DEPTH) return;
  if (Array.isArray(value)) {
    for (const [at, item] of value.entries()) {
      const name = text(record(item).name);
      yield* leavesOf(item, `${path}/${name ? `name=${name}` : at}`, depth + 1);
    }
  } else if (isRecord(value)) {
    for (const [key, item] of Object.entries(value)) yield* leavesOf(item, `${path}/${key}`, depth + 1);
  } else yield [path, value];
}

export const usesIn = (value: unknown, file: string, prefix = ''): Use[] =>
  [...leavesOf(value, prefix)].flatMap(([path, leaf]) =>
    variablesIn(`${path}\n${text(leaf) ?? ''}`).map((name) => ({ name, path, file })),
  );

export const optsOut = (marks: JsonObject): boolean =>
  [marks.labels, marks.annotations].some((each) => record(each)[OPT_OUT] === 'disabled');

/** The values of a YAML file's documents, without comments. What cannot be read is left out. */
export function documentsIn(source: string): unknown[] {
  return source.split(/^---(?:[ \t].*)?\r?$/m).flatMap((part) => {
    if (part.length > (part.includes('${') ? MAX_DOCUMENT : MAX_PLAIN_DOCUMENT)) return [];
    try {
      const document = parseDocument(part, { merge: true, uniqueKeys: false, logLevel: 'silent' });
      return document.errors.length > 0 || document.contents === null ? [] : [document.toJS()];
    } catch {
      return [];
    }
  });
}

export function manifestsIn(source: string, file: string): Manifest[] {
  return records(documentsIn(source))
    .flatMap((document) =>
      text(document.kind)?.endsWith('List') && document.items ? records(document.items) : [document],
    )
    .map((document) => ({
      kind: text(document.kind) ?? '',
      name: text(record(document.metadata).name) ?? '',
      optsOut: optsOut(record(document.metadata)),
      uses: usesIn(document, file),
      keys: [document.data, document.stringData].flatMap((data) => Object.keys(record(data))),
    }));
}
