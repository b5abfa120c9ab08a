import type { Diagnosis } from '../../api/diagnosis';
import type { Ref } from '../../api/ref';
import type { FleetView } from '../view/fleet-view';

export interface Permissions {
  canSeeCluster(cluster: string): boolean;
  canSee(ref: Ref): boolean;
}

/** As `describeRef` writes an object. */
const MENTION = /\b([A-Z][A-Za-z\d]{1,62}) ([a-z\d][a-z\d-]{0,62})\/([\w.:-]{0,252}\w)/g;
const WORD = /[a-z\d][a-z\d-]*/g;
const WELL_KNOWN_NAMESPACES = new Set(['default', 'kube-system', 'flux-system']);

/** Whether the text holds the name on its own, and not as a part of a longer one. */
function names(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + 1)) {
    if (!/[\w-]/.test((text[at - 1] ?? '') + (text[at + name.length] ?? ''))) return true;
  }
  return false;
}

/**
 * Finds what Headway's own sentences say of things that a viewer may not see, on one cluster at one version.
 * `own` is the text of the visible object that a sentence is about: what that says itself is no secret.
 */
export class Discretion {
  private hiddenNamespaces: Set<string> | undefined;
  private hiddenClusters: string[] | undefined;

  constructor(
    private readonly view: FleetView,
    private readonly permissions: Permissions,
    private readonly cluster: string,
  ) {}

  reveals(text: string, own = ''): boolean {
    const { view, permissions, cluster } = this;
    for (const [, kind = '', namespace = '', name = ''] of text.matchAll(MENTION)) {
      if (!permissions.canSee({ cluster, kind, namespace, name }) && !names(own, `${namespace}/${name}`)) return true;
    }
    this.hiddenClusters ??= view.clusters().flatMap(({ name }) => (permissions.canSeeCluster(name) ? [] : name));
    this.hiddenNamespaces ??= this.findHiddenNamespaces();
    const namespaces = (text.match(WORD) ?? []).filter((word) => this.hiddenNamespaces?.has(word));
    return [...namespaces, ...this.hiddenClusters].some((name) => names(text, name) && !names(own, name));
  }

  /** The text without the sentences and clauses that reveal; null if its first, which carries the rest, does. */
  trim(text: string, own = ''): string | null {
    if (!this.reveals(text, own)) return text;
    const parts = text.split(/(?<=[.;]) /);
    if (this.reveals(parts[0] ?? '', own)) return null;
    return parts
      .filter((part) => !this.reveals(part, own))
      .join(' ')
      .replace(/;$/, '.');
  }

  /** A title quotes nothing, so it stays. */
  diagnosis(diagnosis: Diagnosis, own: string): Diagnosis {
    const { title, summary, remedy, commands } = diagnosis;
    const told = this.trim(summary, own);
    return {
      ...diagnosis,
      summary: told ?? `${title}.`,
      remedy: this.trim(remedy, own) ?? ASK_SOMEONE,
      commands: told === null ? [] : commands.filter((command) => !this.reveals(command, own)),
    };
  }

  private findHiddenNamespaces(): Set<string> {
    const [hidden, seen] = [new Set<string>(), new Set(WELL_KNOWN_NAMESPACES)];
    for (const { resource } of this.view.entries(this.cluster)) {
      (this.permissions.canSee(resource) ? seen : hidden).add(resource.namespace);
    }
    for (const namespace of seen) hidden.delete(namespace);
    return hidden;
  }
}

export const ASK_SOMEONE = 'The remedy involves objects that you may not see; ask someone who may.';
