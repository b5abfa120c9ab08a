import { createHash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { repositoryKey } from '../flux/repository-url';
import { shortRef } from '../flux/revision';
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
  /** Whether it is a clone that somebody works in, whose own branches and tags may not have been pushed. */
  hasWorkTree: boolean;
  shallow: boolean;
  /** For a clone: when it last heard from its remote, about these refs, which are given with their commits. */
  fetchedAt(refs: ReadonlyMap<string, string>): number | null;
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
    hasWorkTree: false,
    shallow: false,
    fetchedAt: () => null,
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
  const ask = async (...args: string[]): Promise<string> => (await git(args)).toString().trim();
  let gitFolder = place;
  let branches = 'refs/heads/';
  /** Where branches may be, the best first. */
  let prefixes: string[] | null = null;
  const filesOf = (refs: Iterable<string>): string[] =>
    [...refs].map((ref) =>
      join(
        gitFolder,
        ref.replace('refs/heads/', () => branches),
      ),
    );
  const store: RepositoryStore = {
    git,
    authoritative: true,
    hasWorkTree: false,
    shallow: false,
    keptAt: () => null,
    async update() {
      if (!existsSync(place)) throw new Error(`${place} does not exist`);
      if (!prefixes) {
        gitFolder = resolve(place, await ask('rev-parse', '--git-common-dir'));
        const remotes = [...(await ask('remote', '--verbose')).matchAll(/^(\S+)\t(\S+) \(fetch\)/gm)];
        // The source's URL may be spelt through an ssh alias, so without a match any other remote will do.
        const matching = remotes.filter(([, , url = '']) => repositoryKey(url) === repository);
        const names = (matching.length > 0 ? matching : remotes).map(([, name]) => name);
        store.authoritative = remotes.length === 0;
        store.hasWorkTree = remotes.length > 0 && (await ask('rev-parse', '--is-bare-repository')) === 'false';
        prefixes = names
          .sort((a, b) => Number(b === 'origin') - Number(a === 'origin'))
          .map((name) => `refs/remotes/${name}/`);
      }
      store.shallow = existsSync(join(gitFolder, 'shallow'));
    },
    async refs() {
      const all = [...(await readRefs(git))];
      const otherwise = (store.hasWorkTree && prefixes?.[0]) || 'refs/heads/';
      branches = prefixes?.find((prefix) => all.some(([name]) => name.startsWith(prefix))) ?? otherwise;
      return new Map([
        ...all.filter(([name]) => name.startsWith('refs/tags/')),
        ...all.flatMap(([name, sha]): [string, string][] =>
          name.startsWith(branches) ? [[`refs/heads/${name.slice(branches.length)}`, sha]] : [],
        ),
      ]);
    },
    fetchedAt(refs) {
      if (store.authoritative) return null;
      const heads = [...refs].filter(([ref]) => ref.startsWith('refs/heads/'));
      // FETCH_HEAD lists what the last fetch asked for, and nothing if it failed. A push moves only the branch.
      const fetchHead = join(gitFolder, 'FETCH_HEAD');
      const listed = existsSync(fetchHead) ? readFileSync(fetchHead, 'utf8').split('\n') : [];
      const isListed = ([ref, sha]: [string, string]): boolean =>
        listed.some((line) => line.startsWith(sha) && line.includes(`\tbranch '${shortRef(ref)}' of `));
      const fetched = heads.length > 0 && heads.every(isListed) ? modifiedAt(fetchHead) : null;
      const moved = filesOf(heads.map(([ref]) => ref)).map(modifiedAt);
      const cloned = modifiedAt(join(gitFolder, store.hasWorkTree ? `${branches}HEAD` : 'HEAD'));
      return Math.max(fetched ?? 0, cloned ?? 0, ...moved.map((time) => time ?? 0));
    },
    fingerprint: (refs) =>
      filesOf(['FETCH_HEAD', 'packed-refs', 'reftable', 'refs/tags', 'refs/heads/', ...refs])
        .map(modifiedAt)
        .join(),
  };
  return store;
}

export const openStore = (location: GitLocation, mirrorsFolder: string, signal: AbortSignal): RepositoryStore =>
  location.local ? inPlace(location, signal) : mirrored(location, mirrorsFolder, signal);
