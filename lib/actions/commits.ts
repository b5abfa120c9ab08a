import type { FluxObject } from '../flux/object';

/** What actions need to know of git. */
export interface Commits {
  /** The head of what the source tracks, read from git now; null without git access. */
  head(source: FluxObject): Promise<string | null>;
  /** The full SHA for a prefix; null if it is not known in the source's repository. */
  resolve(source: FluxObject, prefix: string): Promise<string | null>;
  /** Whether the revision is that commit or a later one; null where that cannot be known. */
  contains(source: FluxObject, revision: string, commit: string): Promise<boolean | null>;
}
