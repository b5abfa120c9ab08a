/** Helm's install, upgrade, rollback and uninstall, with the conditions that helm-controller records for them. */
import { messageOf } from '../../errors/user-error';
import { type KubeObject, refOf, sha256 } from '../cluster';
import type { Failure } from '../world/world';
import { applyAll, inNamespace, inventoryOf, labelled, ownerLabels, prune, refsOf, staleRefs } from './apply';
import type { ReleaseSnapshot } from './flux-api';
import { awaitHealth } from './health';
import { HelmStorage, type Release, releaseNameOf } from './helm-storage';
import { durationMs, goDuration, type Pass } from './pass';

export type ReleasePass = Pass<ReleaseSnapshot>;

export type Wanted = Pick<ReleaseSnapshot, 'chartName' | 'chartVersion' | 'configDigest' | 'ociDigest'>;

const storageOf = ({ context, spec, identity, object }: ReleasePass): HelmStorage =>
  new HelmStorage(context.cluster, spec.storageNamespace ?? identity.namespace, releaseNameOf(object));

export const lastGoodRelease = ({ status }: ReleasePass): ReleaseSnapshot | undefined =>
  status.history?.slice(1).find((each) => each.status === 'deployed' || each.status === 'superseded');

export const titleOf = ({ namespace, name, version, chartName, chartVersion }: ReleaseSnapshot): string =>
  `${namespace}/${name}.v${version} with chart ${chartName}@${chartVersion}`;

const timeoutOf = ({ spec }: ReleasePass): number => durationMs(spec.timeout) ?? 300_000;

async function begin(pass: ReleasePass, action: string): Promise<void> {
  const message = `Running '${action}' action with timeout of ${goDuration(timeoutOf(pass))}`;
  pass.set('Reconciling', 'True', 'Progressing', message);
  if (action === 'install' || action === 'upgrade') pass.set('Ready', 'Unknown', 'Progressing', message);
  await pass.work();
}

/** Applies a release's objects and waits for them. Returns Helm's error, if any. */
async function deploy(pass: ReleasePass, { snapshot, objects }: Release): Promise<string | null> {
  const { context, status, object, spec } = pass;
  const annotations = {
    'meta.helm.sh/release-name': snapshot.name,
    'meta.helm.sh/release-namespace': snapshot.namespace,
  };
  const owned = objects.map((each) => {
    const metadata = { ...each.metadata, annotations: { ...each.metadata.annotations, ...annotations } };
    return labelled({ ...each, metadata }, { 'app.kubernetes.io/managed-by': 'Helm' });
  });
  const entries = inventoryOf(owned);
  try {
    if (!spec.kubeConfig) {
      await applyAll(context, owned, pass.controller);
      await prune(context, staleRefs(status.inventory?.entries ?? [], entries), object);
    }
  } catch (error) {
    return messageOf(error).replace(/^\S+ (dry-run failed( \(\w+\))?|not found): /, '');
  }
  status.inventory = { entries };
  const workloads = spec.kubeConfig ? [] : owned.filter(({ kind }) => kind === 'Deployment').map(refOf);
  return awaitHealth(context, workloads, timeoutOf(pass));
}

async function record(pass: ReleasePass, release: Release): Promise<void> {
  const { snapshot } = release;
  const storage = storageOf(pass);
  const deployed = snapshot.status === 'deployed';
  const earlier = pass.status.history ?? [];
  if (!pass.spec.kubeConfig) {
    await storage.write(release);
    for (const old of earlier) if (deployed && old.status === 'deployed') await storage.supersede(old.version);
    const expired = snapshot.version - (pass.spec.maxHistory || 5);
    if (!earlier.some(({ version, status }) => version === expired && status === 'deployed' && !deployed)) {
      await storage.remove(expired);
    }
  }
  const older = earlier.map((old) => (deployed && old.status === 'deployed' ? { ...old, status: 'superseded' } : old));
  const lastGood = older.findIndex(({ status }) => status !== 'failed');
  pass.status.history = [snapshot, ...older.slice(0, lastGood < 0 ? 4 : lastGood + 1)];
}

function nextSnapshot(pass: ReleasePass, action: string, wanted: Wanted, appVersion: string): ReleaseSnapshot {
  const latest = pass.status.history?.[0];
  const version = (latest?.version ?? 0) + 1;
  const name = releaseNameOf(pass.object);
  const { chartName, chartVersion, configDigest, ociDigest } = wanted;
  return {
    name,
    namespace: pass.spec.targetNamespace ?? pass.identity.namespace,
    version,
    status: 'deployed',
    action,
    chartName,
    chartVersion,
    appVersion,
    configDigest,
    ...(ociDigest && { ociDigest }),
    digest: `sha256:${sha256(`${name}${version}${chartVersion}${configDigest}`)}`,
    firstDeployed: latest?.firstDeployed ?? pass.time,
    lastDeployed: pass.time,
  };
}

/** Installs or upgrades. A scripted failure stands for Helm's own error. */
export async function release(
  pass: ReleasePass,
  action: 'install' | 'upgrade',
  wanted: Wanted,
  scripted: Failure | null,
): Promise<void> {
  const { context, spec, status } = pass;
  const { registry } = context.world;
  const Action = action === 'install' ? 'Install' : 'Upgrade';
  status.lastAttemptedReleaseAction = action;
  if (action === 'install') status.history = undefined;
  await begin(pass, action);
  pass.drop('Remediated');
  const snapshot = nextSnapshot(pass, action, wanted, registry.appVersion(wanted.chartName, wanted.chartVersion));
  const { name, namespace } = snapshot;
  const values = spec.values ?? {};
  const objects = registry
    .render({ ...snapshot, values })
    .map((each) => labelled(inNamespace(each, each.metadata.namespace ?? namespace), ownerLabels(pass.object)));
  if (action === 'install' && spec.install?.createNamespace) {
    const created: KubeObject = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } };
    await context.cluster.apply(created, { manager: pass.controller });
  }
  const attempt: Release = { snapshot, values, objects, description: `${Action} complete` };
  const error = scripted?.message ?? (await deploy(pass, attempt));
  if (!error) {
    await record(pass, attempt);
    const message = `Helm ${action} succeeded for release ${titleOf(snapshot)}`;
    pass.set('Released', 'True', `${Action}Succeeded`, message);
    return pass.event('Normal', `${Action}Succeeded`, message, snapshot.chartVersion);
  }
  const description = `${Action} "${name}" failed: ${error}`;
  await record(pass, { ...attempt, snapshot: { ...snapshot, status: 'failed' }, description });
  status.failures = (status.failures ?? 0) + 1;
  status[`${action}Failures`] = (status[`${action}Failures`] ?? 0) + 1;
  const chart = `${snapshot.chartName}@${snapshot.chartVersion}`;
  const message = error.startsWith('Helm ')
    ? error
    : `Helm ${action} failed for release ${namespace}/${name} with chart ${chart}: ${error}`;
  pass.set('Released', 'False', `${Action}Failed`, message);
  await pass.event('Warning', `${Action}Failed`, message, snapshot.chartVersion);
}

export async function rollBack(pass: ReleasePass, target: ReleaseSnapshot): Promise<void> {
  await begin(pass, 'rollback');
  const stored = (await storageOf(pass).read(target.version)) ?? { values: {}, objects: [] };
  const snapshot = nextSnapshot(pass, 'rollback', target, target.appVersion);
  const restored: Release = { ...stored, snapshot, description: `Rollback to ${target.version}` };
  await deploy(pass, restored);
  await record(pass, restored);
  const message = `Helm rollback to previous release ${titleOf(target)} succeeded`;
  pass.set('Remediated', 'True', 'RollbackSucceeded', message);
  await pass.event('Normal', 'RollbackSucceeded', message, target.chartVersion);
}

export async function uninstall(pass: ReleasePass): Promise<void> {
  const { context, status, spec, object } = pass;
  const latest = status.history?.[0];
  if (!latest || spec.kubeConfig) return;
  const storage = storageOf(pass);
  // Without its record Helm finds no release, and the objects stay.
  if (await storage.has(latest.version)) await prune(context, refsOf(status.inventory?.entries ?? []), object);
  for (let version = latest.version; version > Math.max(0, latest.version - 12); version--)
    await storage.remove(version);
  status.inventory = undefined;
  status.history = [{ ...latest, status: 'uninstalled' }];
}

export async function remediateByUninstall(pass: ReleasePass, failed: ReleaseSnapshot): Promise<void> {
  await begin(pass, 'uninstall');
  await uninstall(pass);
  const message = `Helm uninstall remediation for release ${titleOf(failed)} succeeded`;
  pass.set('Remediated', 'True', 'UninstallSucceeded', message);
  await pass.event('Normal', 'UninstallSucceeded', message, failed.chartVersion);
}
