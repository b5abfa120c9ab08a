import { createHash } from 'node:crypto';
import type { Ref } from '../api/ref';
import { parseDuration } from '../formats/duration';
import { isRecord, type JsonObject, number, record, records, text, texts, time } from '../formats/json';
import {
  type CopiedSource,
  deployedSnapshot,
  type FluxObject,
  type KustomizationFields,
  type NotificationFields,
  type ReleaseFields,
  type SourceFields,
} from './object';
import { redactText, redactUrls } from './redact';

export interface Sections {
  name: string;
  namespace: string;
  spec: JsonObject;
  status: JsonObject;
  /** Reads a reference, which defaults to the referrer's namespace. */
  refer(value: unknown, defaultKind: string | null): Ref | null;
}

const REF_FIELDS = ['branch', 'tag', 'semver', 'semverFilter', 'name', 'commit', 'digest'] as const;

export function sourceFields(sections: Sections): SourceFields {
  const { spec, status } = sections;
  const sourcesDigest = text(status.observedSourcesDigest);
  const artifact = record(status.artifact);
  const url = text(spec.url) ?? text(spec.endpoint);
  const ref: SourceFields['ref'] = {};
  for (const field of REF_FIELDS) {
    const value = text(record(spec.ref)[field]);
    if (value) ref[field] = value;
  }
  return {
    url: url && redactUrls(url),
    ref,
    storedAt: time(artifact.lastUpdateTime),
    digest: text(artifact.digest),
    includes: records(spec.include).length > 0,
    copies: [...includedSources(sections), ...generatorSources(sections)],
    artifactUrl: text(artifact.url),
    generated: sourcesDigest
      ? { from: sourcesDigest, digests: texts(records(status.inventory).map(({ digest }) => digest)) }
      : null,
    chart: text(spec.chart),
    version: text(spec.version),
    valuesFiles: texts(spec.valuesFiles),
    observedSourceRevision: text(status.observedSourceArtifactRevision),
  };
}

const includedSources = ({ spec, status, refer }: Sections): CopiedSource[] =>
  records(spec.include).flatMap(({ repository, fromPath }, at) => {
    const ref = refer(repository, 'GitRepository');
    const revision = text(records(status.includedArtifacts)[at]?.revision);
    return ref ? { ref, alias: null, revision, paths: [{ path: text(fromPath) ?? '', artifact: null }] } : [];
  });

/** A glob or a placeholder stands for all of the folder that it is in. */
const generatorSources = ({ spec, refer }: Sections): CopiedSource[] =>
  records(spec.sources).flatMap((source) => {
    const [ref, alias] = [refer(source, null), text(source.alias)];
    const paths = records(spec.artifacts).flatMap(({ name, copy }) =>
      texts(records(copy).map(({ from }) => from))
        .filter((from) => from.startsWith(`@${alias}/`))
        .map((from) => ({
          path: from.slice(from.indexOf('/') + 1).replace(/[^/]{0,255}[*?[{].*/s, ''),
          artifact: text(name)?.includes('{') ? null : text(name),
        })),
    );
    return ref ? { ref, alias, revision: null, paths } : [];
  });

export function kustomizationFields({ spec, status }: Sections): KustomizationFields {
  return {
    path: text(spec.path) ?? './',
    components: texts(spec.components),
    prune: spec.prune === true,
    deletionPolicy: text(spec.deletionPolicy) ?? 'MirrorPrune',
    force: spec.force === true,
    checksHealth: spec.wait === true || records(spec.healthChecks).length > 0,
    substitutes: isRecord(spec.postBuild),
    buildDigest: text(records(status.history)[0]?.digest),
    history: records(status.history).map((entry) => ({
      revision: text(record(entry.metadata).revision),
      status: text(entry.lastReconciledStatus) ?? '',
      firstReconciled: time(entry.firstReconciled),
      lastReconciled: time(entry.lastReconciled),
      seconds: parseDuration(entry.lastReconciledDuration),
    })),
  };
}

export function releaseFields({ name, namespace, spec, status, refer }: Sections): ReleaseFields {
  const template = record(record(spec.chart).spec);
  const history = records(status.history)
    .map((entry) => ({
      version: number(entry.version) ?? 0,
      status: text(entry.status) ?? '',
      chartName: text(entry.chartName),
      chartVersion: text(entry.chartVersion),
      appVersion: text(entry.appVersion),
      ociDigest: text(entry.ociDigest),
      lastDeployed: time(entry.lastDeployed),
    }))
    .sort((a, b) => b.version - a.version);
  const target = text(spec.targetNamespace);
  return {
    chart: text(template.chart) ?? history[0]?.chartName ?? null,
    wantedVersion: text(template.chart) && (text(template.version) ?? '*'),
    chartSource: refer(template.sourceRef, 'HelmRepository'),
    releaseName: shorten(text(spec.releaseName) ?? (target ? `${target}-${name}` : name)),
    storageNamespace: text(status.storageNamespace) ?? text(spec.storageNamespace) ?? namespace,
    valuesFrom: records(spec.valuesFrom).length > 0,
    driftDetection: text(record(spec.driftDetection).mode) ?? 'disabled',
    attemptedDigests: texts([status.lastAttemptedConfigDigest, status.lastAttemptedRevisionDigest]),
    lastHandledForceAt: text(status.lastHandledForceAt),
    history,
  };
}

/** Flux's default for a release. */
export const RELEASE_TIMEOUT_SECONDS = 300;

/** Each Helm action may have a timeout of its own, which overrides `spec.timeout`. */
export function releaseTimeout(spec: JsonObject, { history }: ReleaseFields): number | null {
  const usual = parseDuration(spec.timeout);
  // What follows a failed install is an upgrade, unless the release is uninstalled first.
  const actions = deployedSnapshot(history) ? [spec.upgrade, spec.rollback] : [spec.install, spec.upgrade];
  if (record(spec.test).enable === true) actions.push(spec.test);
  const own = actions.map((action) => parseDuration(record(action).timeout));
  if (own.every((seconds) => seconds === null)) return usual;
  return Math.max(...own.map((seconds) => seconds ?? usual ?? RELEASE_TIMEOUT_SECONDS));
}

const MAX_EXPRESSION = 500;

export const readyExprs = (kind: string, { spec, refer }: Sections): FluxObject['readyExprs'] =>
  records(spec.dependsOn).flatMap((each) => {
    const expression = text(each.readyExpr);
    const dependency = expression && refer(each, kind);
    return dependency ? { dependency, expression: redactText(expression.trim().slice(0, MAX_EXPRESSION)) } : [];
  });

export function notificationFields({ spec, refer }: Sections): NotificationFields {
  const resources = records(spec.resources ?? spec.eventSources);
  return {
    resources: resources.flatMap((each) => refer(each, null) ?? []),
    filtered: Boolean(text(spec.resourceFilter)) || resources.some(({ filter }) => text(filter)),
  };
}

/** Helm allows 53 characters; helm-controller shortens a longer name in this way. */
const shorten = (name: string): string =>
  name.length <= 53 ? name : `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
