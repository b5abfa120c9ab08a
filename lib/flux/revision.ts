/** A revision of any source, taken apart. A chart version has neither `ref` nor `hash`. */
export interface Revision {
  /** The branch, tag or full ref, as Flux spells it; null for a bare commit or digest. */
  ref: string | null;
  algorithm: string | null;
  hash: string | null;
}

const SHORT = 7;
const DIGEST = /^([a-z0-9]+):([0-9a-f]{40,128})$/;
const BARE_HASH = /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/;

/** Reads `main@sha1:…`, `sha256:…`, and the `main/…` and bare hashes from before Flux 2.0. Refs may hold `@` and `/`. */
export function parseRevision(revision: string): Revision {
  const at = revision.lastIndexOf('@');
  const [, algorithm, digest] = DIGEST.exec(revision.slice(at + 1)) ?? [];
  if (algorithm && digest) return { ref: at > 0 ? revision.slice(0, at) : null, algorithm, hash: digest };
  const cut = Math.max(at, revision.lastIndexOf('/'));
  const hash = revision.slice(cut + 1);
  if (!BARE_HASH.test(hash)) return { ref: null, algorithm: null, hash: null };
  const ref = cut > 0 ? revision.slice(0, cut) : null;
  return { ref: ref === 'HEAD' ? null : ref, algorithm: hash.length === 40 ? 'sha1' : 'sha256', hash };
}

/** The git commit that a revision names; null for a digest or a chart version. */
export function commitOf(revision: string | null): string | null {
  if (!revision) return null;
  const { algorithm, hash } = parseRevision(revision);
  return algorithm === 'sha1' && hash?.length === 40 ? hash : null;
}

/** The commit of an OCI artifact's origin, which is free text: a revision, or any words around one whole SHA. */
export function originCommitOf(origin: string | null): string | null {
  if (!origin) return null;
  return commitOf(origin) ?? /(?<![0-9a-f])[0-9a-f]{40}(?![0-9a-f])/.exec(origin.toLowerCase())?.[0] ?? null;
}

/** `refs/heads/main` and `main` are one ref. */
export const shortRef = (ref: string): string => ref.replace(/^refs\/(?:heads|tags)\//, '');

export const shortSha = (sha: string): string => sha.slice(0, SHORT);

/** What tells two revisions apart, whatever their spelling: the hash, or else the whole text. */
export const revisionId = (revision: string): string => parseRevision(revision).hash ?? revision;

export const sameRevision = (a: string | null, b: string | null): boolean =>
  a !== null && b !== null && (a === b || revisionId(a) === revisionId(b));

/** For columns and sentences: `1a2b3c4` for a commit or digest, and a chart version as it is. */
export function shortRevision(revision: string): string {
  const { hash } = parseRevision(revision);
  return hash ? shortSha(hash) : revision;
}

/** With its ref: `main@1a2b3c4`. */
export function labelRevision(revision: string): string {
  const { ref } = parseRevision(revision);
  return ref ? `${shortRef(ref)}@${shortRevision(revision)}` : shortRevision(revision);
}

/** A chart version without, and the 12 digits of commit or digest that Flux puts in, its build metadata. */
export function parseChartVersion(version: string): { version: string; hash: string | null } {
  const [base = '', ...metadata] = version.replaceAll('_', '+').split('+');
  return { version: base, hash: /^[0-9a-f]{12}(?=$|\.)/.exec(metadata.join('+'))?.[0] ?? null };
}

const plainChartVersion = (version: string): string => version.replaceAll('_', '+').replace(/^v(?=\d)/, '');

/** A registry's tag spells `+` as `_`, and may have or lack the `v` of the version in Chart.yaml. */
export const sameChartVersion = (a: string | null, b: string | null): boolean =>
  a !== null && b !== null && plainChartVersion(a) === plainChartVersion(b);

const PASTED_SHA = /^[0-9a-f]{4,40}$/;
const COMMIT_IN_URL = /(?:\/commits?\/|\/changes\/|\/\+\/|[?&;](?:commit_id|id|h)=)([0-9a-f]{4,40})(?=$|[/?#&;.])/;

/** The SHA or prefix, in lower case, of what a user pasted: a SHA, a Flux revision or a forge's commit URL. */
export function pastedCommit(pasted: string): string | null {
  const text = pasted.trim().toLowerCase();
  if (PASTED_SHA.test(text)) return text;
  const inUrl = text.includes('/') ? COMMIT_IN_URL.exec(text)?.[1] : undefined;
  return (
    inUrl ??
    commitOf(text) ??
    /(?:^|@)sha1:([0-9a-f]{4,40})$|@([0-9a-f]{7,40})$/.exec(text)?.slice(1).find(Boolean) ??
    null
  );
}
