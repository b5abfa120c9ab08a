import type { Files } from '../analysis/variables/build-manifests';
import { readBlobs, readTree } from './read-objects';
import type { Git } from './run-git';

/** A commit's files. Reads that are asked for together share one process, and no content is kept. */
export async function filesAt(git: Git, sha: string): Promise<Files> {
  const entries = (await readTree(git, sha)).filter(({ mode }) => mode.startsWith('100'));
  const ids = new Map(entries.map(({ path, id }) => [path, id]));
  let batch: { ids: string[]; blobs: Promise<Map<string, string>> } | null = null;
  const nextBatch = (): NonNullable<typeof batch> => {
    const wanted: string[] = [];
    const blobs = new Promise((resolve) => setImmediate(resolve)).then(() => {
      batch = null;
      return readBlobs(git, wanted);
    });
    return { ids: wanted, blobs };
  };
  return {
    paths: new Set(ids.keys()),
    async read(path) {
      const id = ids.get(path);
      if (!id) return '';
      batch ??= nextBatch();
      batch.ids.push(id);
      const source = (await batch.blobs).get(id);
      if (source === undefined) throw new Error(`the repository lacks blob ${id}; is it a partial clone?`);
      return source;
    },
  };
}
