import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, vi } from 'vitest';
import type { Resource } from '../../lib/api/resource';
import { startControlPlane } from '../lab/control-plane';
import { installCrds, openCrd } from '../lab/crds';
import { startFaultProxy } from '../lab/fault-proxy';
import { QUICK_TIMINGS } from './collected';
import { serveInProcess } from './headway';
import { KUSTOMIZE, kustomization } from './kube-objects';
import { contextFor, writeKubeconfig } from './kubeconfig';

export const KUSTOMIZATIONS = { group: KUSTOMIZE, kind: 'Kustomization', plural: 'kustomizations' };

/** The default timings, in the same order of size, shrunk to seconds. */
const TIMINGS = {
  ...QUICK_TIMINGS,
  heartbeatTimeoutMs: 2000,
  watchSeconds: 1,
  watchGraceMs: 1500,
  requestTimeoutMs: 4000,
  staleAfterMs: 5000,
};

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 45_000, interval: 50 });

interface Row {
  name: string;
  status: string;
  revision: string | null;
}
interface Listed {
  metadata: { name: string };
  status?: { lastAppliedRevision: string; conditions: { message: string }[] };
}

/** Every write has a revision of its own, so a row of history can be traced to the write that it stands for. */
const markOf = ({ status, revision }: Omit<Row, 'name'>): string =>
  status === 'deleted' ? status : revision ? `${status} ${revision}` : 'created';

function isSubsequence(part: string[], whole: string[]): boolean {
  let at = 0;
  return part.every((mark) => {
    at = whole.indexOf(mark, at) + 1;
    return at > 0;
  });
}

/** The whole server on two real clusters: `folly` behind a fault proxy, and `offsite`, which is to notice nothing. */
export async function startFaultLab() {
  // Without its cache, the server answers watches from etcd, so a compaction really expires them.
  const apiServerFlags = ['--watch-cache=false'];
  const plane = await startControlPlane({ crds: false, apiServerFlags, users: { rotated: ['system:masters'] } });
  await Promise.all(plane.clusters.map(({ request }) => installCrds(request, [openCrd(KUSTOMIZATIONS)])));
  const folly = plane.cluster('folly');
  const proxy = await startFaultProxy(folly, plane.authority);
  const tokenFile = path.join(plane.dir, 'token');
  writeFileSync(tokenFile, folly.token);
  const kubeconfig = writeKubeconfig(path.join(plane.dir, 'config'), {
    folly: { ...contextFor({ ...folly, server: proxy.server }), user: { tokenFile } },
    offsite: contextFor(plane.cluster('offsite')),
  });
  const headway = await serveInProcess({ kubeconfig: [kubeconfig] }, { collectorTimings: TIMINGS });
  await headway.synced();

  const noticed: unknown[] = [];
  headway.fleet.subscribe(({ clusters, entries }) => {
    noticed.push(...clusters.filter(({ after }) => after?.name === 'offsite' && after.state !== 'connected'));
    noticed.push(...entries.filter(({ after }) => after?.resource.cluster === 'offsite' && after.resource.stale));
  });

  /** What was really done to each object, in order. */
  const truth = { folly: new Map<string, string[]>(), offsite: new Map<string, string[]>() };
  type Name = keyof typeof truth;
  const note = (cluster: Name, name: string, mark: string) =>
    truth[cluster].set(name, [...(truth[cluster].get(name) ?? []), mark]);
  const living = (cluster: Name) =>
    [...truth[cluster]].filter(([, marks]) => marks.at(-1) !== 'deleted').map(([name]) => name);
  const versions = { folly: 'v1', offsite: 'v1' };
  const collection = (cluster: Name) => `/apis/${KUSTOMIZE}/${versions[cluster]}/namespaces/default/kustomizations`;
  const shown = async (cluster: Name): Promise<Resource[]> =>
    (await headway.get(`resources?cluster=${cluster}&limit=500`)).items;
  let writes = 0;

  /** Creates the object if need be, and gives it a new revision. */
  async function write(
    name: string,
    { cluster = 'folly' as Name, ready = true, message = 'Applied', at = new Date() } = {},
  ) {
    const { request } = plane.cluster(cluster);
    if (!living(cluster).includes(name)) {
      note(cluster, name, 'created');
      await request('POST', collection(cluster), {
        ...kustomization(name),
        apiVersion: `${KUSTOMIZE}/${versions[cluster]}`,
      });
    }
    const revision = `main@sha1:${String(++writes).padStart(40, '0')}`;
    const outcome = ready
      ? { status: 'True', reason: 'ReconciliationSucceeded' }
      : { status: 'False', reason: 'BuildFailed' };
    const conditions = [{ type: 'Ready', ...outcome, message, observedGeneration: 1, lastTransitionTime: at }];
    note(cluster, name, markOf({ status: ready ? 'ready' : 'failed', revision }));
    await request('PATCH', `${collection(cluster)}/${name}/status`, {
      status: { observedGeneration: 1, lastAppliedRevision: revision, conditions },
    });
  }

  async function remove(name: string) {
    note('folly', name, 'deleted');
    await folly.request('DELETE', `${collection('folly')}/${name}`);
  }

  async function expectFreshList(cluster: Name) {
    const { items } = await plane.cluster(cluster).request<{ items: Listed[] }>('GET', collection(cluster));
    const fresh = items.map(({ metadata, status }) => [
      metadata.name,
      [status?.lastAppliedRevision, status?.conditions[0]?.message, false],
    ]);
    const ours = (await shown(cluster)).map(({ name, revision, message, stale }) => [name, [revision, message, stale]]);
    expect(Object.fromEntries(ours)).toEqual(Object.fromEntries(fresh));
  }

  /** History may miss what happened unseen, but holds only what happened, once each, and ends with the present. */
  async function expectTrueHistory(cluster: Name) {
    const rows: Row[] = (await headway.get(`history?cluster=${cluster}&limit=500`)).items.toReversed();
    for (const name of new Set([...truth[cluster].keys(), ...rows.map((row) => row.name)])) {
      const recorded = rows.filter((row) => row.name === name).map(markOf);
      const happened = truth[cluster].get(name) ?? [];
      const story = `${name}: recorded ${recorded.join(', ')}; happened ${happened.join(', ')}`;
      expect(isSubsequence(recorded, happened), story).toBe(true);
      expect(
        recorded.some((mark, index) => mark === recorded[index - 1]),
        story,
      ).toBe(false);
      expect(recorded.at(-1) ?? 'deleted', story).toBe(happened.at(-1));
    }
  }

  return {
    plane,
    folly,
    proxy,
    headway,
    tokenFile,
    versions,
    write,
    remove,
    living: () => living('folly'),
    shown: () => shown('folly'),
    /** For objects that go without a request of their own. */
    noteAllDeleted: () => living('folly').forEach((name) => void note('folly', name, 'deleted')),
    cluster: async () => (await headway.get('clusters')).items.find(({ name }: Row) => name === 'folly'),
    /** The other cluster goes on delivering changes. */
    async expectOffsiteLive() {
      await write('bystander', { cluster: 'offsite' });
      await eventually(() => expectFreshList('offsite'));
    },
    /** The rule that holds after every fault. */
    async expectTruth() {
      await eventually(async () => {
        for (const cluster of ['folly', 'offsite'] as const) {
          await expectFreshList(cluster);
          await expectTrueHistory(cluster);
        }
      });
      expect(noticed).toEqual([]);
    },
    async stop() {
      await headway.stop();
      await proxy.stop();
      await plane.stop();
    },
  };
}
