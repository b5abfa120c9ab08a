import type { KubeObject } from '../cluster';
import { INFRA_URL, splitId } from './manifests';
import { Registry } from './registry';
import { LocalRepository, type Repository, ScriptedRepository } from './repository';

export interface Identity {
  cluster: string;
  kind: string;
  namespace: string;
  name: string;
}

/** `Kind/name` (in flux-system) or `Kind/namespace/name` on every cluster, or the fields that must match. */
export type Target = string | (Partial<Identity> & Pick<Identity, 'kind' | 'name'>);

export interface Failure {
  /** Also decides at which step of a pass the failure strikes. */
  reason: string;
  message: string;
  /** Overrides whether the reason is one that stalls. */
  stalled?: boolean;
}

/** When a script entry holds. Without either field: at once. */
export interface When {
  /** For revisions that contain this commit. */
  from?: string;
  /** For this version of a release's chart alone. */
  chartVersion?: string;
}

/** What an object is reconciling. */
interface Position {
  url?: string;
  revision?: string;
  chartVersion?: string;
}

interface Entry<Value> extends When {
  target: Partial<Identity>;
  value: Value;
}

export function parseTarget(target: Target): Exclude<Target, string> {
  if (typeof target !== 'string') return target;
  const slash = target.indexOf('/');
  return { kind: target.slice(0, slash), ...splitId(target.slice(slash + 1)) };
}

const repositoryKey = (url: string): string =>
  url
    .replace(/^(\w+:\/\/)?([^@/]*@)?/, '')
    .replace(/:(\d+\/)?/, '/')
    .replace(/(\.git)?\/*$/, '');

const commitOf = (revision: string | undefined): string | undefined => /sha1:(\w+)$/.exec(revision ?? '')?.[1];

/**
 * All that Flux's controllers would find outside their cluster. Changing it wakes nothing: an object finds out at its
 * next interval or request, as it would for real.
 */
export class World {
  readonly registry = new Registry();
  private readonly repositories = new Map<string, Repository>();
  private readonly builds = new Map<string, Entry<KubeObject[] | null>[]>();
  private readonly failures = new Map<string, Entry<Failure | null>[]>();
  private readonly images = new Map<string, Failure>();

  /** The repository at a URL, however spelled. One that was never mentioned has a single commit. */
  repository(url: string = INFRA_URL): Repository {
    const known = this.repositories.get(repositoryKey(url));
    if (known) return known;
    const created = new ScriptedRepository(repositoryKey(url));
    created.add('Initial commit');
    this.serve(url, created);
    return created;
  }

  /** Serves a URL from a repository, or from the path of a real one. */
  serve(url: string, repository: Repository | string): void {
    this.repositories.set(
      repositoryKey(url),
      typeof repository === 'string' ? new LocalRepository(repository) : repository,
    );
  }

  /** Pushes a commit to a scripted repository and returns its SHA. */
  commit(subject = 'Change something', url: string = INFRA_URL): string {
    const repository = this.repository(url);
    if (!(repository instanceof ScriptedRepository)) throw new Error(`${url} is a real repository: commit with git`);
    return repository.add(subject);
  }

  /** Sets what a Kustomization builds; null means that its path does not exist. The latest entry that holds wins. */
  build(target: Target, manifests: KubeObject[] | null, when: When = {}): void {
    this.script(this.builds, target, manifests, when);
  }

  fail(target: Target, failure: Failure, when: When = {}): void {
    this.script(this.failures, target, failure, when);
  }

  fix(target: Target, when: When = {}): void {
    this.script(this.failures, target, null, when);
  }

  /** Pods that start from now on with this image wait for this reason; null mends the image. */
  breakImage(image: string, reason: 'ImagePullBackOff' | 'CrashLoopBackOff' | null = 'ImagePullBackOff'): void {
    const pull = `Back-off pulling image "${image}": ErrImagePull: failed to resolve reference "${image}": not found`;
    if (reason === null) this.images.delete(image);
    else
      this.images.set(image, {
        reason,
        message: reason === 'ImagePullBackOff' ? pull : 'back-off 5m0s restarting failed container',
      });
  }

  imageFault(image: string): Failure | undefined {
    return this.images.get(image);
  }

  async failureOf(identity: Identity, position: Position = {}): Promise<Failure | null> {
    return (await this.find(this.failures, identity, position))?.value ?? null;
  }

  async manifestsOf(identity: Identity, position: Position, path: string): Promise<KubeObject[] | null> {
    const scripted = await this.find(this.builds, identity, position);
    if (scripted) return scripted.value;
    const sha = commitOf(position.revision);
    const repository = this.repository(position.url);
    return sha && repository.build ? repository.build(sha, path) : [];
  }

  private script<Value>(table: Map<string, Entry<Value>[]>, given: Target, value: Value, when: When): void {
    const target = parseTarget(given);
    const key = `${target.kind}/${target.name}`;
    const replaced = (old: Entry<Value>): boolean =>
      !when.from &&
      !when.chartVersion &&
      old.target.cluster === target.cluster &&
      old.target.namespace === target.namespace;
    table.set(key, [{ target, value, ...when }, ...(table.get(key) ?? []).filter((old) => !replaced(old))]);
  }

  private async find<Value>(
    table: Map<string, Entry<Value>[]>,
    identity: Identity,
    position: Position,
  ): Promise<Entry<Value> | undefined> {
    const head = commitOf(position.revision);
    for (const entry of table.get(`${identity.kind}/${identity.name}`) ?? []) {
      const { cluster = identity.cluster, namespace = identity.namespace } = entry.target;
      if (cluster !== identity.cluster || namespace !== identity.namespace) continue;
      if (entry.chartVersion && entry.chartVersion !== position.chartVersion?.split('+')[0]) continue;
      if (!entry.from || (head && (await this.repository(position.url).contains(head, entry.from)))) return entry;
    }
    return undefined;
  }
}
