import { createHash } from 'node:crypto';
import pLimit from 'p-limit';
import { FLUX_KINDS } from '../flux/kinds';
import type { NamespacesByKind } from './namespaces-by-kind';

const CONCURRENT_REVIEWS = 16;
export const EVERY_KIND = '*';

/** Whether the user may list a kind in a namespace; the empty namespace is the whole cluster. */
export type MayList = (kind: string, namespace: string) => Promise<boolean>;

/** One cluster's answers about one user. What was not asked is not allowed. */
export class ReadGrants {
  readonly digest: string;
  readonly isEmpty: boolean;
  readonly isTotal: boolean;
  private covered: NamespacesByKind | undefined;

  /** By kind, then namespace. */
  constructor(readonly answers: ReadonlyMap<string, ReadonlyMap<string, boolean>>) {
    const allowed = [...answers].flatMap(([kind, places]) =>
      [...places].flatMap(([namespace, yes]) => (yes ? `${kind}/${namespace}` : [])),
    );
    this.digest = createHash('sha256').update(allowed.sort().join(' ')).digest('base64url');
    this.isEmpty = allowed.length === 0;
    this.isTotal = answers.get(EVERY_KIND)?.get('') === true;
  }

  allows(kind: string, namespace: string): boolean {
    const places = this.answers.get(kind);
    return this.isTotal || places?.get('') === true || places?.get(namespace) === true;
  }

  /** Whether nothing in the cluster is left to ask about. */
  covers(namespacesByKind: NamespacesByKind): boolean {
    if (this.covered === namespacesByKind) return true;
    for (const [kind, namespaces] of namespacesByKind) {
      if (this.allows(kind, '')) continue;
      for (const namespace of namespaces) if (!this.answers.get(kind)?.has(namespace)) return false;
    }
    this.covered = namespacesByKind;
    return true;
  }

  /** The namespaces in which something is allowed that is not allowed everywhere. */
  namespaces(): string[] {
    const all = [...this.answers.values()].flatMap((places) => [...places]);
    return [...new Set(all.flatMap(([namespace, yes]) => (yes && namespace ? namespace : [])))];
  }
}

interface GrantQuery {
  mayList: MayList;
  namespacesByKind: () => NamespacesByKind;
  /** The last answers: those that are still fresh are kept, and the others say where to look. */
  last: { grants: ReadGrants; fresh: boolean } | null;
}

/** Asks from the widest right to the narrowest, so that an administrator costs one review. */
export async function fetchGrants({ mayList, namespacesByKind, last }: GrantQuery): Promise<ReadGrants> {
  const kept = last?.fresh ? [...last.grants.answers] : [];
  const answers = new Map(kept.map(([kind, places]) => [kind, new Map(places)]));
  const limit = pLimit(CONCURRENT_REVIEWS);
  const ask = async (questions: (readonly [kind: string, namespace: string])[]): Promise<ReadGrants> => {
    const open = questions.filter(([kind, namespace]) => {
      const places = answers.get(kind);
      return !places?.has(namespace) && places?.get('') !== true;
    });
    try {
      await limit.map(open, async ([kind, namespace]) => {
        const yes = await mayList(kind, namespace);
        answers.set(kind, (answers.get(kind) ?? new Map<string, boolean>()).set(namespace, yes));
      });
    } finally {
      limit.clearQueue();
    }
    return new ReadGrants(answers);
  };

  const widest = await ask([[EVERY_KIND, '']]);
  if (widest.isTotal) return widest;
  const occupied = namespacesByKind();
  const fluxKinds = FLUX_KINDS.map(({ kind }) => kind);
  await ask([...new Set([...fluxKinds, ...occupied.keys()])].map((kind) => [kind, '']));
  const present = await ask(
    [...occupied].flatMap(([kind, places]) => [...places].map((each) => [kind, each] as const)),
  );
  // History also holds what a namespace no longer has.
  const namespaces = new Set([...present.namespaces(), ...(last?.grants.namespaces() ?? [])]);
  return ask([...namespaces].flatMap((namespace) => fluxKinds.map((kind) => [kind, namespace] as const)));
}
