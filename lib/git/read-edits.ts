import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import type { Commit } from '../analysis/lag/commit-graph';
import { ANY_MANIFEST, changesIn, isManifestFile } from '../analysis/lag/manifest-changes';
import { readBlobs, readChanges } from './read-objects';
import type { Git } from './run-git';
import type { Edits } from './snapshot';

/** Of a larger commit, each further file is taken to change any object. */
const MAX_FILES_READ = 300;

/** What each commit does against its first parent, by SHA, from two processes. */
export async function readEdits(git: Git, commits: Pick<Commit, 'sha' | 'parents'>[]): Promise<Map<string, Edits>> {
  const changes = await readChanges(git, commits);
  const manifestFiles = (sha: string) => (changes.get(sha) ?? []).filter(({ path }) => isManifestFile(path));
  const wanted = commits.flatMap(({ sha }) => manifestFiles(sha).slice(0, MAX_FILES_READ));
  const blobs = await readBlobs(
    git,
    wanted.flatMap(({ before, after }) => [before, after]),
  );
  const edits = new Map<string, Edits>();
  for (const { sha } of commits) {
    const files = changes.get(sha);
    if (!files) throw new Error(`git could not compare commit ${sha} with its parent`);
    const manifests = manifestFiles(sha).flatMap(({ path, before, after }, at) =>
      at < MAX_FILES_READ
        ? changesIn(path, blobs.get(before) ?? '', blobs.get(after) ?? '')
        : { ...ANY_MANIFEST, path },
    );
    edits.set(sha, { paths: files.map(({ path }) => path), manifests });
    await yieldToEventLoop();
  }
  return edits;
}
