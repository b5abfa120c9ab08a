import type { Run } from '../../../lib/api/action';
import type { Cluster, KubeObject } from '../../../lib/demo/cluster';
import { ifServed } from './case-cluster';
import type { Environment, Live } from './environment';
import { RECORDED_TYPES } from './kinds';
import type { Line, StepEnd, WatchEvent } from './recording';

export interface Watched {
  api: Cluster;
  /** The cluster's latest resource version. */
  version(): Promise<number>;
}

const versionOf = ({ object }: WatchEvent) => Number(object.metadata.resourceVersion);

/** Runs a case's steps, and notes each change in its namespace and to Flux's own Deployments. */
export class Recorder implements Pick<Environment, 'onCluster' | 'push' | 'act' | 'check'> {
  private readonly events: WatchEvent[] = [];
  private readonly ends: { end: StepEnd; versions: Record<string, number> }[] = [];
  private stops: (() => void)[] = [];

  constructor(
    private readonly watched: Watched[],
    private readonly live: Live,
    private readonly publish: () => Promise<void>,
  ) {}

  async start() {
    const { namespace } = this.live.folly;
    const concerns = ({ kind, metadata }: KubeObject) =>
      (kind === 'Namespace' ? metadata.name : metadata.namespace) === namespace ||
      (kind === 'Deployment' && metadata.namespace === 'flux-system');
    const watches = this.watched.flatMap(({ api }) =>
      RECORDED_TYPES.map((type) =>
        api
          .watch(type, (object, deleted) => {
            if (concerns(object)) this.events.push({ at: Date.now(), cluster: api.name, deleted, object });
          })
          .catch(ifServed(() => {})),
      ),
    );
    this.stops = await Promise.all(watches);
    await this.end('start');
  }

  stop() {
    for (const stop of this.stops) stop();
  }

  private async end<T>(step: string, result?: T): Promise<T> {
    const versions = await Promise.all(this.watched.map(async (each) => [each.api.name, await each.version()]));
    this.ends.push({ end: { at: Date.now(), step, result }, versions: Object.fromEntries(versions) });
    return result;
  }

  onCluster = async <T>(work: (live: Live) => Promise<T>) => this.end('cluster', await work(this.live));

  push = async (commit: () => string) => {
    const sha = await this.end('push', commit());
    await this.publish();
    return sha;
  };

  act = async <T>(action: string, work: () => Promise<T>) => {
    const run = await work();
    // A replay must tell a step's own request from the one with which a rollout's check wakes that object.
    const { steps = [] } = action === 'rollout' ? (run as Run) : {};
    const ends = steps.map(({ target: { cluster, kind, name }, endedAt }) => [`${cluster}/${kind}/${name}`, endedAt]);
    await this.end(action, ends.length > 0 ? Object.fromEntries(ends) : undefined);
    return run;
  };

  check = async <T>(work: () => Promise<T>) => {
    const answer = await work();
    await this.end('check');
    return answer;
  };

  /** Each kind has a watch of its own, so only resource versions give a cluster's true order of events. */
  lines(): Line[] {
    const ordered = this.watched.flatMap(({ api }) => {
      const own = this.events.filter(({ cluster }) => cluster === api.name);
      return own.toSorted((a, b) => versionOf(a) - versionOf(b)).map((event, i) => ({ ...event, at: own[i].at }));
    });
    let rest = ordered.sort((a, b) => a.at - b.at);
    return this.ends.flatMap(({ end, versions }) => {
      const before = rest.filter((event) => versionOf(event) <= versions[event.cluster]);
      rest = rest.filter((event) => !before.includes(event));
      return [...before, end];
    });
  }
}
