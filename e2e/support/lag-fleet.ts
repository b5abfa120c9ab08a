import type { Fetch } from '../../lib/analysis/lag/fetch-log';
import { FetchLog } from '../../lib/analysis/lag/fetch-log';
import { RevisionOrder } from '../../lib/analysis/lag/revision-order';
import type { Cluster } from '../../lib/api/cluster';
import { Fleet } from '../../lib/fleet/fleet';
import { connected } from '../../lib/fleet/test-fleet';
import { normalise } from '../../lib/flux/normalise';
import type { FluxObject } from '../../lib/flux/object';
import { MINUTE } from '../../lib/formats/time';
import { locationsOf } from '../../lib/git/git-option';
import { Mirror } from '../../lib/git/mirror';
import { Deliveries } from '../../lib/revisions/deliveries';
import { LagAnalyser } from '../../lib/revisions/lag-analyser';
import { Revisions } from '../../lib/revisions/revisions';

export const REPOSITORY_URL = 'https://git.example.com/platform/infra';

export const ago = (ms: number): string => new Date(Date.now() - ms).toISOString();
export const main = (sha: string): string => `main@sha1:${sha}`;

const clusterNamed = (name: string): Cluster => connected(name, { lastSeenAt: ago(0) });

interface Fields {
  spec?: object;
  status?: object;
  labels?: Record<string, string>;
  metadata?: object;
  /** How long ago its Ready condition changed. */
  age?: number;
  /** The reason for which it is not ready. */
  failing?: string;
  message?: string;
}

interface RigOptions {
  /** The place after `=` in --git, and a folder for mirrors. */
  git?: { place: string; folder: string };
  remembered?: Fetch[];
}

/** The real fleet and all of lag, given objects by hand instead of by a collector. */
export async function lagFleet({ git, remembered = [] }: RigOptions = {}) {
  const errors: unknown[] = [];
  const mirrors = new Map<string, Mirror>();
  const revisionOrder = new RevisionOrder(new FetchLog(), mirrors);
  for (const fetch of remembered) revisionOrder.log.add(fetch);
  const fetches: Fetch[] = [];
  const configs = new Map<string, object>();
  const analyser = new LagAnalyser(revisionOrder, mirrors, {
    view: () => fleet.view,
    refresh: (refs) => fleet.refresh(refs),
    readMetadata: async ({ name }) => ({ metadata: configs.get(name) }),
    fetched: (fetch) => fetches.push(fetch),
  });
  const fleet: Fleet = new Fleet(
    { error: (error: unknown) => void errors.push(error) },
    { observe: (...args) => analyser.observe(...args), lag: (...args) => analyser.lag(...args) },
  );
  fleet.subscribe((batch) => analyser.afterBatch(batch));
  const deliveries = new Deliveries({ read: async () => [], write() {} }, () => {});
  const revisions = new Revisions(revisionOrder, mirrors, fleet.view, analyser.inputs, deliveries);
  for (const location of locationsOf(git ? [`${REPOSITORY_URL}=${git.place}`] : [])) {
    const changed = (moved: boolean): void => void (moved && analyser.gitChanged(location.repository));
    const mirror = new Mirror({
      location,
      folder: git?.folder ?? '',
      intervalMs: 60 * MINUTE,
      changed,
      warn: () => {},
    });
    mirrors.set(location.repository, mirror);
    mirror.start();
  }
  const sync = async (): Promise<void> =>
    void (await Promise.all([...mirrors.values()].map((mirror) => mirror.sync())));
  await sync();

  const put = (cluster: string, kind: string, name: string, fields: Fields): FluxObject => {
    const { spec, status, labels, metadata, age = 0, failing, message = '' } = fields;
    if (!fleet.view.clusters().some((each) => each.name === cluster)) fleet.setCluster(clusterNamed(cluster));
    const ready = { type: 'Ready', status: failing ? 'False' : 'True', reason: failing ?? 'Succeeded', message };
    const object = normalise(cluster, kind, {
      metadata: {
        name,
        namespace: 'flux-system',
        uid: `${cluster}/${kind}/${name}`,
        generation: 1,
        labels,
        creationTimestamp: '2020-01-01T00:00:00Z',
        ...metadata,
      },
      spec: { interval: '5m', ...spec },
      status: {
        observedGeneration: 1,
        conditions: [{ ...ready, observedGeneration: 1, lastTransitionTime: ago(age) }],
        ...status,
      },
    }) as FluxObject;
    fleet.upsert(object);
    return object;
  };
  const entry = (cluster: string, kind: string, name: string) => {
    fleet.flush();
    if (errors.length > 0) throw new Error('the analysis threw', { cause: errors[0] });
    const found = fleet.view.get({ cluster, kind, namespace: 'flux-system', name });
    if (!found) throw new Error(`${cluster} has no ${kind} ${name}`);
    return found;
  };

  return {
    fleet,
    revisionOrder,
    mirrors: [...mirrors.values()],
    fetches,
    revisions,
    /** The metadata of ConfigMaps and Secrets, by name. */
    configs,
    sync,
    put,
    entry,
    lag: (cluster: string, name = 'infra', kind = name === 'infra' ? 'GitRepository' : 'Kustomization') =>
      entry(cluster, kind, name).resource.lag,
    /** GitRepository `infra`, which stored its artifact `age` milliseconds ago. */
    source(cluster: string, revision: string, age = 0, fields: Fields = {}): FluxObject {
      const spec = { url: REPOSITORY_URL, ref: { branch: 'main' }, ...fields.spec };
      const status = { artifact: { revision, lastUpdateTime: ago(age) } };
      const source = put(cluster, 'GitRepository', 'infra', { ...fields, spec, status });
      fleet.flush();
      return source;
    },
    /** A Kustomization of `infra` that builds the folder of its name. */
    applier: (cluster: string, name: string, lastAppliedRevision: string | null, fields: Fields = {}): FluxObject =>
      put(cluster, 'Kustomization', name, {
        ...fields,
        spec: { sourceRef: { kind: 'GitRepository', name: 'infra' }, path: `./${name}`, ...fields.spec },
        status: { lastAppliedRevision, ...fields.status },
      }),
    setCluster: (name: string, fields: Partial<Cluster>): void =>
      fleet.setCluster({ ...clusterNamed(name), ...fields }),
    async stop(): Promise<void> {
      fleet.stop();
      await Promise.all([...mirrors.values()].map((mirror) => mirror.stop()));
    },
  };
}

export type LagFleet = Awaited<ReturnType<typeof lagFleet>>;
