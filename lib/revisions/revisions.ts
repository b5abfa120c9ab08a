import { setTimeout as sleep } from 'node:timers/promises';
import { commitProgress } from '../analysis/lag/commit-progress';
import { describeCommit, type FoundCommit, findCommits, sourcesOf } from '../analysis/lag/find-commits';
import { missingRange } from '../analysis/lag/missing-commits';
import type { RevisionOrder } from '../analysis/lag/revision-order';
import { trackedRefOf } from '../analysis/lag/tracked-ref';
import type { Entry } from '../analysis/view/entry';
import type { FleetView } from '../analysis/view/fleet-view';
import type { CommitProgress } from '../api/commit';
import type { MissingCommit } from '../api/revisions';
import { UserError } from '../errors/user-error';
import type { FluxObject } from '../flux/object';
import { pastedCommit } from '../flux/revision';
import type { Mirror } from '../git/mirror';

/** A page does not wait longer than this for git to look for a commit that was just pushed. */
const SEARCH_MS = 3000;
const SEARCH_PAUSE_MS = 10_000;
/** A git server that hangs for Headway may answer the clusters, so it must not hold an action up. */
const HEAD_MS = 15_000;

/** What actions, history and shares ask about revisions. */
export class Revisions {
  private searchedAt = 0;

  constructor(
    readonly revisionOrder: RevisionOrder,
    private readonly mirrors: ReadonlyMap<string, Mirror>,
  ) {}

  /** Reads git now, and gives the commit at what the source follows. Null without git, or when it cannot be read. */
  async head(source: FluxObject): Promise<string | null> {
    const track = trackedRefOf(source);
    const mirror = track.type === 'git' ? this.mirrors.get(track.repository) : undefined;
    if (!mirror) return null;
    const read = await Promise.race([mirror.sync().then(() => true), sleep(HEAD_MS, false, { ref: false })]);
    return read && !mirror.problem ? (mirror.head(track)?.sha ?? null) : null;
  }

  /** The newest revision known of what the source follows, from git or from any cluster. */
  newest(source: FluxObject): string | null {
    return this.revisionOrder.newest(trackedRefOf(source))?.revision ?? source.revision;
  }

  /** Whether a revision of this source includes the commit, which is a whole SHA; null where that is not known. */
  contains(source: FluxObject, revision: string | null, sha: string): boolean | null {
    return this.revisionOrder.contains(source, revision, sha);
  }

  /** Time and subject, whoever asks. */
  commit(sha: string): { time: number; subject: string; author: string } | null {
    return this.revisionOrder.mirrorWith(sha)?.graph.get(sha) ?? null;
  }

  /** The commit that a SHA, prefix or URL names among the view's repositories. Bad or ambiguous text is a UserError. */
  async resolve(view: FleetView, text: string): Promise<FoundCommit | null> {
    const prefix = pastedCommit(text);
    if (!prefix) throw new UserError('expected a commit SHA, at least its first 4 digits, or a commit URL.');
    let found = findCommits(view, prefix, this.revisionOrder);
    if (found.length === 0 && (await this.search(view))) found = findCommits(view, prefix, this.revisionOrder);
    if (found.length < 2) return found[0] ?? null;
    const examples = found.slice(0, 5).map(({ sha }) => sha.slice(0, Math.max(10, prefix.length + 4)));
    throw new UserError(`${prefix} is the start of ${found.length} commits, such as ${examples.join(', ')}.`);
  }

  /** Where the commit is on each cluster of the view. Throws as `resolve` does. */
  async progress(view: FleetView, text: string): Promise<CommitProgress> {
    const found = await this.resolve(view, text);
    const sha = found?.sha ?? pastedCommit(text) ?? '';
    const mirror = found?.repositories.map((key) => this.mirrors.get(key)).find((each) => each?.graph.get(sha));
    // Where git cannot say what it changed, every object may be affected.
    const change = (await mirror?.change(sha).catch(() => null)) ?? null;
    return commitProgress(found, { view, revisionOrder: this.revisionOrder, sha, change });
  }

  /** The commits that an object lacks, newest first; none where git cannot tell. */
  async missing(view: FleetView, entry: Entry): Promise<MissingCommit[]> {
    const gap = missingRange(view, entry, this.revisionOrder);
    const mirror = gap && this.mirrors.get(trackedRefOf(gap.source.object).repository);
    if (!gap || !mirror) return [];
    const { range, builds, source } = gap;
    const touching = builds && (await mirror.touching(range, builds).catch(() => null));
    const describe = (place: number): MissingCommit => ({
      ...describeCommit(mirror.graph.at(place)?.sha ?? '', source, this.revisionOrder),
      relevant: touching ? touching.has(place) : null,
    });
    return [...range.added].map(describe);
  }

  private async search(view: FleetView): Promise<boolean> {
    const rested = Date.now() - this.searchedAt > SEARCH_PAUSE_MS;
    const visible = new Set(sourcesOf(view).map(({ object }) => trackedRefOf(object).repository));
    const mirrors = [...this.mirrors.values()].filter(({ location }) => visible.has(location.repository) && rested);
    if (mirrors.length === 0) return false;
    this.searchedAt = Date.now();
    await Promise.race([Promise.all(mirrors.map((mirror) => mirror.sync())), sleep(SEARCH_MS, null, { ref: false })]);
    return true;
  }
}
