import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { scratchDir, serveInProcess } from '../../support/headway';
import { Answers, type Expected } from './answers';
import { type Case, clustersOf } from './case';
import type { Environment, Live } from './environment';
import { eventually, TIMEOUT_MS } from './eventually';
import { GIT_SOURCE, object } from './manifests';
import { confirmWithFluxGet } from './second-opinion';

/** What a case does and asks. An id is `Kind/name` on folly, or `offsite/Kind/name`. */
export class Driver {
  readonly namespace: string;
  answers: Answers;
  isServing = true;

  constructor(
    private readonly environment: Environment,
    public headway: Awaited<ReturnType<typeof serveInProcess>>,
    private readonly serveAgain: () => Promise<Driver['headway']>,
  ) {
    this.namespace = environment.namespace;
    this.answers = new Answers(headway, environment.namespace, environment.real !== undefined);
  }

  /** Stops Headway, does the work without it, and starts it again on its database. */
  async restartHeadway(meanwhile = async () => {}) {
    await this.stop();
    this.isServing = false;
    await meanwhile();
    this.headway = await this.serveAgain();
    this.answers = new Answers(this.headway, this.namespace, this.environment.real !== undefined);
    this.isServing = true;
  }

  async stop() {
    if (!this.isServing) return;
    await this.answers.stop();
    await this.headway.stop();
  }

  /** Assertions on Headway's answers. Except in a replay, they may read the cluster too. */
  check(work: (live?: Live) => Promise<unknown>) {
    return this.environment.check(() => work(this.environment.live));
  }

  /** Changes, awaits or asserts something without Headway. A replay plays what happened meanwhile. */
  onCluster(work: (live: Live) => Promise<unknown>) {
    return this.environment.onCluster(async (live) => void (await work(live)));
  }

  /** The same, with a result that the recording keeps. */
  read<T>(work: (live: Live) => Promise<T>) {
    return this.environment.onCluster(work);
  }

  /** Builds `./<name>` of the GitRepository `infra` into the case's namespace. */
  kustomization(name: string, spec: object = {}) {
    const usual = { interval: '1h', path: `./${name}`, prune: true, sourceRef: GIT_SOURCE };
    return object('Kustomization', name, { spec: { ...usual, targetNamespace: this.namespace, ...spec } });
  }

  /** The id of the HelmChart that helm-controller makes for a release. */
  chartOf(release: string) {
    return `HelmChart/${this.namespace}-${release}`;
  }

  /** Commits the files, of which null removes one, and pushes. `replacing` force-pushes over that many commits. */
  async push(subject: string, files: Record<string, string | null>, { replacing = 0 } = {}) {
    const { repo } = this.environment;
    const sha = await this.environment.push(() => {
      if (replacing > 0) repo.git(['reset', '--quiet', '--hard', `HEAD~${replacing}`]);
      return repo.commit(subject, files, Date.now());
    });
    if (this.isServing) this.answers.follow(sha);
    return sha;
  }

  /** Creates the GitRepository `infra` on each cluster, and waits for its first fetch. */
  addGitRepository(spec: object = {}) {
    return this.onCluster(async ({ clusters, git }) => {
      const usual = { interval: '1h', url: git.url, ref: { branch: 'main' }, secretRef: { name: 'git' } };
      for (const cluster of clusters) {
        await cluster.apply(
          object('Secret', 'git', { stringData: git.credentials }),
          object('GitRepository', 'infra', { spec: { ...usual, ...spec } }),
        );
        await cluster.reaches('GitRepository/infra', 'Succeeded');
      }
    });
  }

  /** Publishes web 1.0.0, and creates the HelmRepository `charts` on each cluster. */
  addHelmRepository() {
    return this.onCluster(async ({ clusters, chartsUrl, publishChart }) => {
      await publishChart('1.0.0');
      for (const cluster of clusters) {
        await cluster.apply(object('HelmRepository', 'charts', { spec: { interval: '1h', url: chartsUrl } }));
        await cluster.reaches('HelmRepository/charts', 'Succeeded');
      }
    });
  }

  /** Creates a Kustomization on each cluster, and waits for its first run to end with this reason. */
  addKustomization(name: string, spec: object = {}, reason = 'ReconciliationSucceeded') {
    return this.onCluster(async ({ clusters }) => {
      for (const cluster of clusters) {
        await cluster.apply(this.kustomization(name, spec));
        await cluster.reaches(`Kustomization/${name}`, reason);
      }
    });
  }

  /** Has folly's GitRepository fetch, as its interval would, and then waits as `afterwards` says. */
  fetch(afterwards: (live: Live) => Promise<unknown> = async () => {}) {
    return this.onCluster(async (live) => {
      await live.folly.reconcile('GitRepository/infra');
      await afterwards(live);
    });
  }

  async shows(expected: Expected) {
    await this.environment.check(() => eventually(() => this.answers.match(expected)));
    await this.answers.confirm(expected);
    const { real } = this.environment;
    if (real) await eventually(() => confirmWithFluxGet(real, expected));
  }

  showsEvent(id: string, words: string) {
    const read = async () => JSON.stringify(await this.answers.resource(id, '/events'));
    return this.environment.check(() => eventually(async () => expect(await read()).toContain(words)));
  }

  showsHistory(words: RegExp) {
    const read = async () => JSON.stringify(await this.headway.get('history?type=warning'));
    return this.environment.check(() => eventually(async () => expect(await read()).toMatch(words)));
  }

  /** Runs one of Headway's actions to its end. */
  act(action: string, id: string | null, options: object = {}) {
    const body = { action, ...(id && { target: this.answers.refOf(id) }), ...options };
    return this.environment.act(action, async () => {
      if (id) await eventually(() => this.answers.resource(id));
      const started = await this.headway.post('actions', body);
      if (started.status !== 202) return { state: 'refused', ...started.body };
      return eventually(async () => {
        const run = await this.headway.get(`actions/${started.body.id}`);
        expect(run.state, JSON.stringify(run.steps)).not.toBe('running');
        return run;
      }, 2.5 * TIMEOUT_MS);
    });
  }

  /** Runs an action, and asserts its state and a part of its message. */
  async acts(action: string, id: string | null, options: object, state: string, words: string) {
    const run = await this.act(action, id, options);
    expect({ state: run.state, message: run.message ?? run.detail }).toEqual({
      state,
      message: expect.stringContaining(words),
    });
    return run;
  }

  /** Runs the action that the one incident offers. Flux may end the incident first; `otherwise` is then reconciled. */
  async pressesBestAction(state: string, words: string, otherwise?: string) {
    const { items } = await this.environment.check(() => this.headway.get('incidents'));
    if (items.length === 0 && otherwise) return this.acts('reconcile', otherwise, {}, state, words);
    expect(items.map(({ action }) => action)).toEqual([expect.objectContaining({ target: expect.anything() })]);
    const { action, target, reset } = items[0].action;
    return this.acts(action, `${target.kind}/${target.name}`, reset ? { reset } : {}, state, words);
  }

  /** Kubernetes keeps times to the second, so two moments can be told apart only this far from each other. */
  pause(ms: number) {
    return this.onCluster(() => sleep(ms));
  }

  /** Reads a removal preview once Headway has scanned the namespace as it now is. */
  preview(id: string) {
    return this.environment.check(() => this.answers.preview(id));
  }

  /** Deletes a Flux object, and gives what went with it. */
  delete(id: string) {
    return this.read(async ({ folly }) => {
      const before = await folly.contents();
      await folly.delete(id);
      await folly.deletionsEnd();
      const after = await folly.contents();
      return before.filter((each) => each !== id && !after.includes(each)).sort();
    });
  }

  /** Previews a removal, does it, and compares the preview with what went. Gives the preview. */
  async removesAsPreviewed(id: string) {
    const preview = await this.preview(id);
    const went = await this.delete(id);
    expect(preview.pruned, `the preview for ${id}, against what went`).toEqual(went);
    return preview;
  }
}

/** Headway beside an environment, with `--git` unless the case's settings say otherwise. */
export async function startDriver(which: Case, environment: Environment, settings: object = {}) {
  const { kubeconfig, git } = environment;
  const dataDir = scratchDir();
  async function serve() {
    const flags = { kubeconfig: [kubeconfig], context: clustersOf(which), git: [git], gitInterval: '1s', dataDir };
    const headway = await serveInProcess({ ...flags, ...settings, ...which.settings });
    await headway.synced();
    return headway;
  }
  const driver = new Driver(environment, await serve(), serve);
  return { driver, stop: () => driver.stop() };
}
