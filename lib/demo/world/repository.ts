import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import semver from 'semver';
import { type KubeObject, sha256 } from '../cluster';
import { pickVersion } from './registry';

/** A git remote, as source-controller sees it. */
export interface Repository {
  /** The commit at a full ref, or of a SHA; null if there is none. */
  resolve(ref: string): Promise<string | null>;
  tagMatching(range: string): Promise<string | undefined>;
  subject(sha: string): Promise<string>;
  contains(head: string, sha: string): Promise<boolean>;
  /** What kustomize makes of a path, where the repository can tell; null if there is no such path. */
  build?(sha: string, path: string): KubeObject[] | null;
}

/** One line of commits without content. Every branch is at its head and every tag at its start. */
export class ScriptedRepository implements Repository {
  protected readonly commits: { sha: string; subject: string }[] = [];

  constructor(private readonly seed: string) {}

  get head(): string | undefined {
    return this.commits.at(-1)?.sha;
  }

  add(subject: string, sha = sha256(`${this.seed}#${this.commits.length}`).slice(0, 40)): string {
    this.commits.push({ sha, subject });
    return sha;
  }

  async resolve(ref: string): Promise<string | null> {
    if (!ref.startsWith('refs/')) return ref;
    return (ref.startsWith('refs/tags/') ? this.commits[0]?.sha : this.head) ?? null;
  }

  async tagMatching(range: string): Promise<string> {
    return `v${pickVersion(range, []).replace(/^v/, '')}`;
  }

  async subject(sha: string): Promise<string> {
    return this.commits.findLast((commit) => commit.sha === sha)?.subject ?? sha;
  }

  async contains(head: string, sha: string): Promise<boolean> {
    const position = (wanted: string): number => this.commits.findLastIndex((commit) => commit.sha === wanted);
    return position(sha) >= 0 && position(sha) <= position(head);
  }
}

/** A real repository on this machine, read with the git program. */
export class LocalRepository implements Repository {
  private readonly ancestry = new Map<string, Promise<boolean>>();

  constructor(private readonly path: string) {}

  private async git(...args: string[]): Promise<string | null> {
    try {
      return (await promisify(execFile)('git', ['-C', this.path, ...args])).stdout.trim();
    } catch {
      return null;
    }
  }

  resolve(ref: string): Promise<string | null> {
    return this.git('rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  }

  async tagMatching(range: string): Promise<string | undefined> {
    return semver.maxSatisfying((await this.git('tag', '--list'))?.split('\n') ?? [], range) ?? undefined;
  }

  async subject(sha: string): Promise<string> {
    return (await this.git('log', '-1', '--format=%s', sha)) ?? sha;
  }

  contains(head: string, sha: string): Promise<boolean> {
    const key = `${head} ${sha}`;
    const known =
      this.ancestry.get(key) ?? this.git('merge-base', '--is-ancestor', sha, head).then((out) => out !== null);
    this.ancestry.set(key, known);
    return known;
  }
}
