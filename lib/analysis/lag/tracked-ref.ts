import { fluxKind } from '../../flux/kinds';
import type { FluxObject, SourceFields } from '../../flux/object';
import { refKey } from '../../flux/ref';
import { repositoryKey } from '../../flux/repository-url';
import { parseRevision, shortRef, shortSha } from '../../flux/revision';

/** What a source follows. Sources on one tracked ref want the same revision, however they spell it. */
export interface TrackedRef {
  key: string;
  /** `other` is a source that cannot be told from its counterparts, such as a Bucket: it has a tracked ref to itself. */
  type: 'git' | 'oci' | 'other';
  repository: string;
  follows: 'branch' | 'tag' | 'semver' | 'ref' | 'commit';
  name: string;
}

type Followed = Pick<TrackedRef, 'follows' | 'name'>;

/** In source-controller's order of precedence, with its defaults. */
function followedInGit({ commit, name, semver, tag, branch }: SourceFields['ref'], held: string | null): Followed {
  if (commit) return { follows: 'commit', name: commit.toLowerCase() };
  if (name?.startsWith('refs/heads/')) return { follows: 'branch', name: shortRef(name) };
  if (name?.startsWith('refs/tags/')) return { follows: 'tag', name: shortRef(name) };
  if (name) return { follows: 'ref', name };
  if (semver) return { follows: 'semver', name: semver };
  return tag ? { follows: 'tag', name: tag } : { follows: 'branch', name: branch ?? held ?? 'master' };
}

function followedInRegistry({ digest, semver, tag }: SourceFields['ref'], held: string | null): Followed {
  if (digest) return { follows: 'commit', name: digest.slice(digest.indexOf(':') + 1) };
  return semver ? { follows: 'semver', name: semver } : { follows: 'tag', name: tag ?? held ?? 'latest' };
}

const fetchedForSpec = ({ observedGeneration, generation }: FluxObject): boolean =>
  generation <= 1 || (observedGeneration ?? 0) >= generation;

function readTrackedRef(object: FluxObject): TrackedRef {
  const { url, ref = {} } = object.source ?? {};
  const type = fluxKind(object.kind)?.revisions;
  if (!url || !type) return { key: refKey(object), type: 'other', repository: '', follows: 'ref', name: '' };
  const repository = repositoryKey(url);
  // Without `spec.ref`, what a source has fetched for its present spec says more than the default does.
  const heldRef = object.revision && fetchedForSpec(object) ? parseRevision(object.revision).ref : null;
  const held = heldRef && shortRef(heldRef);
  const { follows, name } = type === 'git' ? followedInGit(ref, held) : followedInRegistry(ref, held);
  const filter = follows === 'semver' && ref.semverFilter ? ` ${ref.semverFilter}` : '';
  return { key: `${type} ${repository} ${follows} ${name}${filter}`, type, repository, follows, name };
}

const cache = new WeakMap<FluxObject, TrackedRef>();

export function trackedRefOf(source: FluxObject): TrackedRef {
  const tracked = cache.get(source) ?? readTrackedRef(source);
  cache.set(source, tracked);
  return tracked;
}

/** A registry's tag is moved by every push, and a git tag is meant to stay. */
export const isPinned = ({ type, follows }: TrackedRef): boolean =>
  follows === 'commit' || (type === 'git' && follows === 'tag');

export const describeTrackedRef = ({ follows, name }: TrackedRef): string =>
  follows === 'commit' ? shortSha(name) : name;

/** False for an artifact that is left from before `spec.ref` was changed. */
export function matchesTrackedRef({ type, follows, name }: TrackedRef, revision: string): boolean {
  const { ref, hash } = parseRevision(revision);
  if (follows === 'commit') return hash?.startsWith(name) ?? false;
  if (type === 'other' || follows === 'semver' || ref === null) return true;
  return shortRef(ref).replace(/\^\{\}$/, '') === name.replace(/\^\{\}$/, '');
}
