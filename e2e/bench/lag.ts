import { mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { GitRepo, overlay } from '../support/git-repo';
import { type LagFleet, lagFleet, main } from '../support/lag-fleet';

export interface LagMeasurement {
  objects: number;
  commits: number;
  /** From nothing in memory until every object has its counts. */
  coldMs: number;
  coldGitProcesses: number;
  /** From the moment that the branch moves until every object's counts include the new commit: median and worst. */
  newCommitMs: number;
  worstNewCommitMs: number;
  /** Headway's own processor time for one new commit, without git's. */
  cpuPerCommitMs: number;
  gitProcessesPerCommit: number;
  /** The baseline: `git rev-list --count` once for each object, timed on a sample and scaled to all. */
  processPerObjectMs: number;
}

const ROUNDS = 5;
const SAMPLE = 20;
const BASES = 20;
const DEADLINE_MS = 120_000;

const folderOf = (object: number): string => `apps/team-${object % 40}/app-${object}`;
const baseOf = (object: number): string => `bases/base-${object % BASES}`;

function importedCommit(subject: string, files: [path: string, content: string][], continues = false): string {
  const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const committer = `committer Platform Team <platform@example.com> ${Math.floor(Date.now() / 1000)} +0000\n`;
  const changes = files.map(([file, content]) => `M 100644 inline ${file}\n${data(content)}`);
  return `commit refs/heads/main\n${committer}${data(subject)}${continues ? 'from refs/heads/main^0\n' : ''}${changes.join('')}\n`;
}

/** Overlays on shared bases. Of ten commits, one changes a base, three an overlay, and the rest nothing that is built. */
function history(objects: number, commits: number): string {
  const all = Array.from({ length: objects }, (_, object) => object);
  const layout = all.flatMap((object): [string, string][] => [
    [`${folderOf(object)}/kustomization.yaml`, overlay(`../../../${baseOf(object)}`, `app-${object}.yaml`)],
    [`${baseOf(object)}/kustomization.yaml`, overlay('base.yaml')],
  ]);
  const fileOf = (n: number): string =>
    n % 10 === 0
      ? `${baseOf(n / 10)}/base.yaml`
      : n % 10 < 4
        ? `${folderOf((n * 7) % objects)}/app-${(n * 7) % objects}.yaml`
        : `docs/${n % 50}.md`;
  const changes = Array.from({ length: commits - 1 }, (_, n) => importedCommit(`Change ${n}`, [[fileOf(n), `${n}`]]));
  return importedCommit('Lay out the repository', layout) + changes.join('');
}

async function countedUpTo(rig: LagFleet, head: string): Promise<void> {
  const deadline = Date.now() + DEADLINE_MS;
  const counted = (): boolean =>
    [...rig.fleet.view.entries('folly')].every(
      ({ resource: { lag } }) => lag?.wanted === main(head) && lag.relevantCommits !== null,
    );
  while (!counted()) {
    if (Date.now() > deadline) throw new Error('Lag was never counted.');
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
}

/**
 * Lag for Kustomizations that each run another commit of one repository, which is read in place. It is timed up to the
 * fleet's state, from which the API answers. The counts are checked against git's own.
 */
export async function measureLag({ objects = 1000, commits = 10_000 } = {}): Promise<LagMeasurement> {
  const folder = mkdtempSync(path.join(tmpdir(), 'headway-bench-'));
  const repo = new GitRepo(path.join(folder, 'infra'));
  repo.git(['fast-import', '--quiet'], { input: history(objects, commits) });
  const shas = repo.git(['rev-list', 'main']).split('\n');
  const appliedBy = (object: number): string => shas[Math.floor((object * commits) / objects)] ?? '';
  // Each git process that Headway starts leaves one file here.
  const traces = path.join(folder, 'traces');
  mkdirSync(traces);
  process.env.GIT_TRACE2 = traces;
  const startedAt = performance.now();
  const rig = await lagFleet({ git: { place: repo.dir, folder } }).finally(() => delete process.env.GIT_TRACE2);
  try {
    for (let object = 0; object < objects; object++) {
      rig.applier('folly', `app-${object}`, main(appliedBy(object)), { spec: { path: folderOf(object) } });
    }
    rig.source('folly', main(appliedBy(0)));
    await countedUpTo(rig, appliedBy(0));
    const coldMs = Math.round(performance.now() - startedAt);
    const coldGitProcesses = readdirSync(traces).length;

    const times: number[] = [];
    const cpuBefore = process.cpuUsage();
    for (let round = 0; round < ROUNDS; round++) {
      repo.git(['fast-import', '--quiet'], {
        input: importedCommit('New', [[`${baseOf(0)}/base.yaml`, `new ${round}`]], true),
      });
      const movedAt = performance.now();
      await countedUpTo(rig, repo.head);
      times.push(Math.round(performance.now() - movedAt));
    }
    const { user, system } = process.cpuUsage(cpuBefore);
    const gitProcessesPerCommit = (readdirSync(traces).length - coldGitProcesses) / ROUNDS;

    const sampledAt = performance.now();
    for (let n = 0; n < SAMPLE; n++) {
      const object = Math.floor((n * (objects - 1)) / (SAMPLE - 1));
      const expected = Number(
        repo.git(['rev-list', '--count', `${appliedBy(object)}..main`, '--', folderOf(object), baseOf(object)]),
      );
      const found = rig.lag('folly', `app-${object}`)?.relevantCommits;
      if (found !== expected)
        throw new Error(`app-${object} has ${found} relevant commits, and git counts ${expected}.`);
    }
    times.sort((a, b) => a - b);
    return {
      objects,
      commits,
      coldMs,
      coldGitProcesses,
      newCommitMs: times[ROUNDS >> 1] ?? 0,
      worstNewCommitMs: times.at(-1) ?? 0,
      cpuPerCommitMs: Math.round((user + system) / 1000 / ROUNDS),
      gitProcessesPerCommit,
      processPerObjectMs: Math.round(((performance.now() - sampledAt) / SAMPLE) * objects),
    };
  } finally {
    await rig.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}
