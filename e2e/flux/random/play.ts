/** Plays random commits, faults, suspensions and restarts, and compares Headway with the cluster whenever that is quiet. */
import { expect } from 'vitest';
import { seeded } from '../../../lib/demo/fleet/random';
import { whileStopped } from '../cases/controllers';
import { SOURCE } from '../cases/steps';
import type { Case } from '../support/case';
import type { Driver } from '../support/driver';
import { eventually } from '../support/eventually';
import { type Edit, filesOf, firstFiles, PLACES, type Place, type Shape } from './repository';
import { quietTruthOf, type Truth, truthOf } from './truth';

const STEPS = 8;
/** Time for a watch to tell Headway, and for its grace before it calls a workload missing. */
const AGREE_MS = 20_000;
const APPLIERS = [
  'Kustomization/root',
  'Kustomization/config',
  'Kustomization/apps',
  'Kustomization/releases',
  'HelmRelease/db',
  'HelmRelease/cache',
];
const BREAKABLE: Place[] = ['manifest', 'build', 'release', 'chart', 'child'];
const ALL_PLACES = Object.keys(PLACES) as Place[];

class Play {
  private readonly commits: (Edit & { sha: string; places: Place[] })[] = [];
  private readonly suspended = new Set<string>();
  /** A commit that was applied stays so when its workload is deleted by hand. */
  private readonly deleted = new Set<Place>();
  private readonly log: string[] = [];
  private readonly shape: Shape;

  constructor(
    private readonly t: Driver,
    private readonly random: () => number,
  ) {
    this.shape = {
      wait: random() < 0.5,
      ordered: random() < 0.5,
      reconcileStrategy: this.pick(['Revision', 'ChartVersion']),
    };
    this.log.push(JSON.stringify(this.shape));
  }

  async run() {
    const { t } = this;
    const sha = await t.push('Begin', firstFiles(t, this.shape));
    this.commits.push({ sha, number: 0, broken: false, places: ALL_PLACES });
    await t.addHelmRepository();
    await t.addGitRepository();
    await t.addKustomization('root');
    await t.onCluster(async ({ folly }) => {
      await folly.reaches('Kustomization/config', 'ReconciliationSucceeded');
      // Without `dependsOn`, the first run may have found no variables.
      await folly.reconcile('Kustomization/apps');
      for (const name of ['db', 'cache']) await folly.reaches(`HelmRelease/${name}`, 'InstallSucceeded');
    });
    await this.compare();
    for (let step = 0; step < STEPS; step++) {
      await this.step();
      await this.compare();
    }
    await this.mend();
  }

  private pick<T>(items: T[]): T {
    return items[Math.floor(this.random() * items.length)];
  }

  private get head() {
    return this.commits.at(-1).sha;
  }

  private async step() {
    const { t, log } = this;
    const roll = this.random();
    const id = this.pick([...APPLIERS, SOURCE]);
    if (roll < 0.55) {
      const places =
        this.random() < 0.1
          ? []
          : [...new Set([this.pick(ALL_PLACES), ...(this.random() < 0.3 ? [this.pick(ALL_PLACES)] : [])])];
      await this.commit(places, this.random() < 0.3);
      if (this.random() < 0.8) await this.reconcile(SOURCE);
    } else if (roll < 0.72) {
      const target = this.suspended.size > 0 && this.random() < 0.5 ? this.pick([...this.suspended]) : id;
      await this.suspend(target, !this.suspended.has(target));
    } else if (roll < 0.84) await this.reconcile(id);
    else if (roll < 0.89) {
      const place = this.pick<Place>(['manifest', 'variable']);
      log.push(`delete ${PLACES[place]}`);
      this.deleted.add(place);
      await t.onCluster(({ folly }) => folly.delete(PLACES[place]));
    } else if (roll < 0.98) {
      log.push('restart Headway');
      await t.restartHeadway(
        this.random() < 0.5
          ? () => this.commit([this.pick(ALL_PLACES)], false).then(() => this.reconcile(SOURCE))
          : undefined,
      );
    } else {
      const controller = this.pick(['kustomize-controller', 'helm-controller']);
      log.push(`restart ${controller}`);
      await whileStopped(t, controller, () =>
        this.commit([this.pick(ALL_PLACES)], false).then(() => this.reconcile(SOURCE)),
      );
    }
  }

  private async commit(places: Place[], mayBreak: boolean) {
    const edit = { number: this.commits.length, broken: mayBreak && places.some((place) => BREAKABLE.includes(place)) };
    this.log.push(`commit ${edit.number}: ${places.join(', ') || 'docs'}${edit.broken ? ', broken' : ''}`);
    const files = Object.assign(
      { 'README.md': `${edit.number}` },
      ...places.map((place) => filesOf(this.t, this.shape, place, edit)),
    );
    // Kubernetes keeps times to the second, and nobody fetches twice in one.
    await this.t.pause(1000);
    this.commits.push({ ...edit, places, sha: await this.t.push(`Commit ${edit.number}`, files) });
  }

  private async reconcile(id: string) {
    if (this.suspended.has(id)) return;
    this.log.push(`reconcile ${id}`);
    await this.t.onCluster(({ folly }) => folly.reconcile(id));
  }

  private async suspend(id: string, suspend: boolean) {
    this.log.push(`${suspend ? 'suspend' : 'resume'} ${id}`);
    this.suspended[suspend ? 'add' : 'delete'](id);
    await this.t.onCluster(({ folly }) => folly.patch(id, { spec: { suspend } }, 'flux'));
  }

  /** With every fault undone and everything run again, nothing may be left that is not green. */
  private async mend() {
    const { t } = this;
    for (const id of [...this.suspended]) await this.suspend(id, false);
    await this.commit(BREAKABLE, false);
    await this.reconcile(SOURCE);
    await t.onCluster(({ folly }) => quietTruthOf(folly, this.head));
    await t.pause(2100);
    for (const id of ['Kustomization/apps', 'HelmRelease/db']) await this.reconcile(id);
    await this.compare(true);
  }

  private async compare(mended = false) {
    const { t, head } = this;
    let truth = await t.read(({ folly }) => quietTruthOf(folly, head));
    await t.check((live) =>
      eventually(async () => {
        const answers = await this.answers();
        // A cluster that seemed quiet may have moved on.
        if (live) truth = await truthOf(live.folly, head);
        this.judge(truth, answers, mended);
      }, AGREE_MS),
    );
  }

  private async answers() {
    const { headway } = this.t;
    const commits = await Promise.all(this.commits.map(({ sha }) => headway.get(`commits/${sha}`)));
    const [verdict, { items }] = [await headway.get('verdict'), await headway.get('resources')];
    const lags = items.flatMap(({ name, lag }) => (lag?.behind && lag.relevantCommits !== 0 ? { name, ...lag } : []));
    return { verdict, commits, lags };
  }

  private judge(truth: Truth, { verdict, commits, lags }, mended: boolean) {
    const clusters = commits.map(({ clusters: [{ state, summary }] }) => `${state}: ${summary}`);
    const about = (what: string) =>
      `${what}\n${this.log.join('\n')}\n${JSON.stringify({ truth, verdict, clusters, lags }, null, 1)}`;
    const lastOf = (place: Place) => this.commits.findLast(({ places }) => places.includes(place)).number;
    const runsHead = ALL_PLACES.every((place) => truth.numbers[place] === lastOf(place) && truth.rolledOut[place]);
    expect(commits.at(-1).commit, about('Headway has not seen the head')).not.toBeNull();
    if (verdict.level === 'ok') expect(runsHead, about('FALSE GREEN: the verdict')).toBe(true);
    for (const { number, places } of this.commits.filter((_, at) => commits[at].state === 'applied')) {
      for (const place of places.filter((each) => !this.deleted.has(each))) {
        const runs = truth.numbers[place] > number || (truth.numbers[place] === number && truth.rolledOut[place]);
        expect(runs, about(`FALSE GREEN: commit ${number}, in ${place}`)).toBe(true);
      }
    }
    if (mended) expect(runsHead && truth.fluxIsWell, about('The cluster was not mended')).toBe(true);
    if (!runsHead || !truth.fluxIsWell) return;
    // A reader that ran within a second or two of its ConfigMap's change counts only after its next run.
    const awaitsRun = !mended && lags.length > 0 && lags.every(({ reason }) => reason === 'next-run');
    expect(verdict.level, about('FALSE ALARM: the verdict')).toBe(awaitsRun ? 'progressing' : 'ok');
    const open = commits.filter(({ state }) => state !== 'applied' && !(awaitsRun && state === 'fetched'));
    expect(open.length, about('FALSE ALARM: a commit')).toBe(0);
  }
}

export const randomCase = (seed: number): Case => ({
  name: `random-${seed}`,
  title: 'random commits, faults, suspensions and restarts',
  // The lab's Pods run any image that is not under `.invalid`.
  stopsController: true,
  run: (t) => new Play(t, seeded(Math.imul(seed, 2_654_435_761)).next).run(),
});
