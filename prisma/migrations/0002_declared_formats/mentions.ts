/**
 * The first release kept no Refs with its sentences, and searched them for hidden names whenever they were read. The
 * same search, run once here, gives each sentence its Refs, so a restricted viewer sees no more than before.
 */

interface Ref {
  cluster: string;
  kind: string;
  namespace: string;
  name: string;
}

interface Mention {
  text: string;
  refs: Ref[];
  fallback: string | null;
}

export interface Entry {
  object: Ref & { targetNamespace: string | null; conditions: { message: string }[] };
  resource: {
    message: string | null;
    blockedBy: Ref[];
    warnings: { code: string; summary: string }[];
    lag: { summary: string | null } | null;
    diagnosis: { summary: string; remedy: string; commands: string[] } | null;
  };
}

const OBJECT = /\b([A-Z][A-Za-z\d]{1,62}) ([a-z\d][a-z\d-]{0,62})\/([\w.:-]{0,252}\w)/g;
const WORD = /[\w-]+/g;
const WELL_KNOWN_NAMESPACES = ['', 'default', 'kube-system', 'flux-system'];

/** Whether the text holds the name on its own, and not as a part of a longer one. */
function names(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    if (!/[\w-]/.test((text[at - 1] ?? '') + (text[at + name.length] ?? ''))) return true;
  }
  return false;
}

export class MentionFinder {
  /** For each cluster and namespace, when its last object went. */
  private readonly namespaces = new Map<string, Map<string, number>>();

  constructor(places: [cluster: string, namespace: string, endedAt: number][]) {
    for (const [cluster, namespace, endedAt] of places) {
      const known = this.namespaces.get(cluster) ?? new Map();
      this.namespaces.set(cluster, WELL_KNOWN_NAMESPACES.includes(namespace) ? known : known.set(namespace, endedAt));
    }
  }

  of({ object, resource }: Entry, at: number): Mention[] {
    const { warnings, lag, diagnosis, blockedBy } = resource;
    const mentions: Mention[] = [];
    /** The fallback lacks the last clause that names something. The first clause carries the rest. */
    const add = (text: string, own: string, roots: Ref[] = [], whole = false): void => {
      const refs = [...this.refsIn(text, object, own, at), ...roots.filter(({ name }) => text.includes(name))];
      if (refs.length === 0) return;
      const clauses = whole ? [] : text.split(/(?<=[.;]) /);
      const last = clauses.findLastIndex((clause, i) => i > 0 && this.refsIn(clause, object, own, at).length > 0);
      const fallback = last > 0 ? clauses.toSpliced(last, 1).join(' ').replace(/;$/, '.') : null;
      mentions.push({ text, refs, fallback });
      if (fallback) add(fallback, own, roots);
    };
    for (const { summary } of warnings) add(summary, '');
    if (lag?.summary) add(lag.summary, '');
    if (diagnosis) {
      // What the object's own spec and messages say is no secret.
      const own = [object.targetNamespace, resource.message, ...object.conditions.map(({ message }) => message)].join(
        ' ',
      );
      add(diagnosis.summary, own, blockedBy);
      add(diagnosis.remedy, own);
      for (const command of diagnosis.commands) add(command, own, [], true);
    }
    return mentions;
  }

  /** A namespace is a Ref with no name, and a cluster one of kind `Cluster`. */
  private refsIn(text: string, object: Ref, own: string, at: number): Ref[] {
    const { cluster } = object;
    const refs: Ref[] = [];
    for (const [, kind = '', namespace = '', name = ''] of text.matchAll(OBJECT)) {
      const isItself = kind === object.kind && namespace === object.namespace && name === object.name;
      if (!isItself && !names(own, `${namespace}/${name}`)) refs.push({ cluster, kind, namespace, name });
    }
    const known = this.namespaces.get(cluster);
    for (const namespace of text.match(WORD) ?? []) {
      if ((known?.get(namespace) ?? 0) <= at || namespace === object.namespace || names(own, namespace)) continue;
      if (!refs.some((ref) => ref.namespace === namespace))
        refs.push({ cluster, kind: object.kind, namespace, name: '' });
    }
    for (const name of this.namespaces.keys()) {
      if (name !== cluster && names(text, name) && !names(own, name))
        refs.push({ cluster: name, kind: 'Cluster', namespace: '', name });
    }
    return refs;
  }
}
