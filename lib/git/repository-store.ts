import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { repositoryKey } from '../flux/repository-url';
import type { GitLocation } from './parse-location';
import { readRefs } from './read-objects';
import { type Git, gitIn } from './run-git';

const FIRST_FETCH_TIMEOUT_MS = 900_000;
const FETCH_TIMEOUT_MS = 60_000;

/** Where a repository's objects are: a mirror of Headway's own, or a folder that is only read. */
export interface RepositoryStore {
  git: Git;
  /** False for somebody's clone, which may be older than what the clusters fetch. */
  authoritative: boolean;
  /** When what is on disk was last brought up to date, by an earlier run. */
  keptAt(): number | null;
  update(): Promise<void>;
  /** Branches and tags under their full names. */
  refs(): Promise<Map<string, string>>;
  /** Changes when one of these refs may have moved; null where only `update` can tell. */
  fingerprint(refs: Iterable<string>): string | null;
}

const modifiedAt = (path: string): number | null => {
  try {
    return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? null;
  } catch {
    return null;
  }
};

/** The URL is given to each fetch and never written down, since it may hold a token. */
function mirrored({ repository, place }: GitLocation, mirrorsFolder: string, signal: AbortSignal): RepositoryStore {
  const digest = createHash('sha256').update(repository).digest('hex').slice(0, 12);
  const folder = resolve(mirrorsFolder, `${repository.replace(/[^\w.]+/g, '-').slice(-60)}-${digest}.git`);
  const stamp = join(folder, 'headway-fetched');
  const git = gitIn(folder, signal);
  return {
    git,
    authoritative: true,
    keptAt: () => modifiedAt(stamp),
    refs: () => readRefs(git),
    fingerprint: () => null,
    async update() {
      const first = !existsSync(stamp);
      if (first) {
        await mkdir(folder, { recursive: true, mode: 0o700 });
        await git(['init', '--bare', '--quiet', '--template=']);
      }
      const options = ['--quiet', '--prune', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
      const refspecs = ['+refs/heads/*:refs/heads/*', '+refs/tags/*:refs/tags/*'];
      await git(['-c', 'gc.autoDetach=false', 'fetch', ...options, '--', place, ...refspecs], {
        timeoutMs: first ? FIRST_FETCH_TIMEOUT_MS : FETCH_TIMEOUT_MS,
      });
      await writeFile(stamp, '');
    },
  };
}

/** In a clone of the source, branches are taken from its remote: a commit that is not pushed is no lag. */
function inPlace({ repository, place }: GitLocation, signal: AbortSignal): RepositoryStore {
  const git = gitIn(place, signal);
  let gitFolder: string | null = null;
  let branches = 'refs/heads/';
  let remotes: string[] = [];
  const store: RepositoryStore = {
    git,
    authoritative: true,
    keptAt: () => null,
    async update() {
      if (!existsSync(place)) throw new Error(`${place} does not exist`);
      if (gitFolder) return;
      const folder = resolve(place, (await git(['rev-parse', '--git-common-dir'])).toString().trim());
      const listed = [...(await git(['remote', '--verbose'])).toString().matchAll(/^(\S+)\t(\S+) \(fetch\)/gm)];
      remotes = listed
        .filter(([, , url = '']) => repositoryKey(url) === repository)
        .map(([, name]) => `refs/remotes/${name}/`);
      // Whatever its remote is called, a clone has only what was last fetched.
      store.authoritative = listed.length === 0;
      gitFolder = folder;
    },
    async refs() {
      const all = [...(await readRefs(git))];
      branches = remotes.find((prefix) => all.some(([name]) => name.startsWith(prefix))) ?? 'refs/heads/';
      return new Map([
        ...all.filter(([name]) => name.startsWith('refs/tags/')),
        ...all.flatMap(([name, sha]): [string, string][] =>
          name.startsWith(branches) ? [[`refs/heads/${name.slice(branches.length)}`, sha]] : [],
        ),
      ]);
    },
    fingerprint(refs) {
      const loose = [...refs].map((ref) => ref.replace('refs/heads/', () => branches));
      const paths = ['packed-refs', 'reftable', 'refs/tags', branches, ...loose];
      return paths.map((path) => modifiedAt(join(gitFolder ?? place, path))).join();
    },
  };
  return store;
}

export const openStore = (location: GitLocation, mirrorsFolder: string, signal: AbortSignal): RepositoryStore =>
  location.local ? inPlace(location, signal) : mirrored(location, mirrorsFolder, signal);
