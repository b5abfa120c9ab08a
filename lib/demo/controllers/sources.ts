import { sha256 } from '../cluster';
import type { Failure } from '../world/world';
import type { Context, Requeue } from './context';
import { type FluxObject, ORIGIN_REVISION, REQUESTED_AT, sourceOf } from './flux-api';
import { Pass } from './pass';

interface Fetched {
  revision: string;
  /** The Ready message and reason, where they differ from a plain source's. */
  success?: Failure;
  /** The NewArtifact event's message. */
  news?: string;
  metadata?: Record<string, string>;
}

const STALLING = new Set(['URLInvalid', 'InvalidChartReference', 'InvalidPath']);

async function fetchGit({ context, spec }: Pass): Promise<Fetched | Failure> {
  const repository = context.world.repository(spec.url ?? '');
  const { commit, name, semver, tag, branch } = spec.ref ?? {};
  const tagged = semver ? await repository.tagMatching(semver) : tag;
  const label = commit ? branch : (name ?? tagged ?? branch ?? 'master');
  const wanted = commit ?? name ?? (semver || tag ? `refs/tags/${tagged ?? semver}` : `refs/heads/${label}`);
  const sha = await repository.resolve(wanted);
  if (!sha) {
    const cause = commit
      ? `unable to resolve commit object for '${commit}': object not found`
      : `unable to clone '${spec.url}': couldn't find remote ref "${wanted}"`;
    return { reason: 'GitOperationFailed', message: `failed to checkout and determine revision: ${cause}` };
  }
  return {
    revision: `${label ? `${label}@` : ''}sha1:${sha}`,
    news: `stored artifact for commit '${await repository.subject(sha)}'`,
  };
}

function fetchOci({ context, spec }: Pass): Fetched {
  const { tag, digest, origin } = context.world.registry.artifact(spec.url ?? '', spec.ref ?? {});
  const revision = tag ? `${tag}@${digest}` : digest;
  return {
    revision,
    success: { reason: 'Succeeded', message: `stored artifact for digest '${revision}'` },
    news: `stored artifact with revision '${revision}' from '${spec.url}'`,
    ...(origin && { metadata: { [ORIGIN_REVISION]: origin } }),
  };
}

function fetchChart({ context, spec, object, status }: Pass): Fetched | Failure {
  const ref = sourceOf(object);
  const source = ref && context.cached(ref);
  if (!source) {
    const message = `failed to get source: ${ref?.kind}.source.toolkit.fluxcd.io "${ref?.name}" not found`;
    return { reason: 'SourceUnavailable', message };
  }
  const sourceRevision = source.status?.artifact?.revision;
  if (!sourceRevision && source.spec.type !== 'oci') {
    return { reason: 'NoSourceArtifact', message: `no artifact available for ${source.kind} source '${ref.name}'` };
  }
  const name = String(spec.chart).split('/').at(-1) ?? '';
  const pulled = source.kind === 'HelmRepository';
  const published = context.world.registry.chartVersion(name, spec.version, pulled ? sourceRevision : undefined);
  const byRevision = !pulled && spec.reconcileStrategy === 'Revision';
  const revision = byRevision ? `${published}+${sourceRevision?.split(':').at(-1)?.slice(0, 12)}` : published;
  status.observedChartName = name;
  status.observedSourceArtifactRevision = sourceRevision;
  const message = `${pulled ? 'pulled' : 'packaged'} '${name}' chart with version '${revision}'`;
  return { revision, news: message, success: { reason: `Chart${pulled ? 'Pull' : 'Package'}Succeeded`, message } };
}

async function fetch(pass: Pass): Promise<Fetched | Failure> {
  const { world } = pass.context;
  const scripted = await world.failureOf(pass.identity);
  if (scripted) return scripted;
  if (pass.object.kind === 'GitRepository') return fetchGit(pass);
  if (pass.object.kind === 'OCIRepository') return fetchOci(pass);
  if (pass.object.kind === 'HelmChart') return fetchChart(pass);
  const revision = world.registry.indexRevision(pass.spec.url ?? pass.identity.name);
  return { revision, success: { reason: 'Succeeded', message: `stored artifact: revision '${revision}'` } };
}

async function store(pass: Pass, { revision, news, metadata, success }: Fetched): Promise<void> {
  const { kind, namespace, name } = pass.identity;
  const { reason, message } = success ?? { reason: 'Succeeded', message: `stored artifact for revision '${revision}'` };
  if (pass.status.artifact?.revision !== revision) {
    const building = `building artifact: new upstream revision '${revision}'`;
    if (pass.status.artifact)
      pass.set('ArtifactOutdated', 'True', 'NewRevision', `new upstream revision '${revision}'`);
    pass.set('Reconciling', 'True', 'Progressing', building);
    pass.set('Ready', 'Unknown', 'Progressing', building);
    await pass.work();
    const digest = sha256(`${name}${revision}`);
    const path = `${kind.toLowerCase()}/${namespace}/${name}/${revision.split(':').at(-1)}.tar.gz`;
    pass.status.artifact = {
      path,
      url: `http://source-controller.flux-system.svc.cluster.local./${path}`,
      revision,
      digest: `sha256:${digest}`,
      size: 4096 + Number.parseInt(digest.slice(0, 4), 16),
      lastUpdateTime: pass.time,
      ...(metadata && { metadata }),
    };
    await pass.event('Normal', kind === 'HelmChart' ? reason : 'NewArtifact', news ?? message, revision);
  }
  pass.drop('Reconciling', 'Stalled', 'FetchFailed', 'ArtifactOutdated');
  pass.set('ArtifactInStorage', 'True', reason, message);
  pass.set('Ready', 'True', reason, message);
  pass.status.observedGeneration = pass.generation;
}

/** A failing source keeps its last artifact, so that its consumers stay Ready. */
async function fail(pass: Pass, failure: Failure): Promise<Requeue> {
  pass.set('FetchFailed', 'True', failure.reason, failure.message);
  await pass.notReady(failure);
  if (failure.stalled ?? STALLING.has(failure.reason)) {
    pass.set('Stalled', 'True', failure.reason, failure.message);
    pass.status.observedGeneration = pass.generation;
    return null;
  }
  const progress = pass.status.artifact ? 'reconciliation in progress' : 'building artifact';
  pass.set('Reconciling', 'True', 'ProgressingWithRetry', progress);
  return pass.retry();
}

/** A run shows from its start only if it is for a new generation or a request. */
async function begin(pass: Pass): Promise<void> {
  const { object, status, generation } = pass;
  const isNew = status.observedGeneration !== generation;
  if (!isNew && object.metadata.annotations?.[REQUESTED_AT] === status.lastHandledReconcileAt) return;
  const doing = isNew
    ? `processing object: new generation ${status.observedGeneration} -> ${generation}`
    : 'reconciliation in progress';
  pass.set('Reconciling', 'True', 'Progressing', doing);
  if (!pass.get('Ready')) pass.set('Ready', 'Unknown', 'Progressing', doing);
  await pass.save();
}

/** source-controller: GitRepository, OCIRepository, Bucket, HelmRepository and HelmChart. */
export async function reconcileSource(context: Context, object: FluxObject): Promise<Requeue> {
  const pass = new Pass(context, object);
  const isStatic = object.kind === 'HelmRepository' && pass.spec.type === 'oci';
  const held = !isStatic && !object.metadata.deletionTimestamp;
  await pass.holdFinalizer(held);
  if (!held) return null;
  let requeue: Requeue = null;
  if (pass.spec.suspend) {
    const ready = pass.get('Ready');
    if (ready) pass.set('Ready', ready.status, ready.reason, ready.message);
    pass.status.observedGeneration = pass.generation;
  } else {
    await begin(pass);
    const result = await fetch(pass);
    if ('revision' in result) await store(pass, result);
    requeue = 'revision' in result ? pass.interval() : await fail(pass, result);
  }
  pass.echoRequest();
  await pass.save();
  return requeue;
}
