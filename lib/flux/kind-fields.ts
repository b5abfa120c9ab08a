import { createHash } from 'node:crypto';
import type { Ref } from '../api/ref';
import { type JsonObject, number, record, records, text, texts, time } from '../formats/json';
import type { KustomizationFields, ReleaseFields, SourceFields } from './object';
import { redactUrls } from './redact';

export interface Sections {
  name: string;
  namespace: string;
  spec: JsonObject;
  status: JsonObject;
  /** Reads a reference, which defaults to the referrer's namespace. */
  refer(value: unknown, defaultKind: string | null): Ref | null;
}

const REF_FIELDS = ['branch', 'tag', 'semver', 'semverFilter', 'name', 'commit', 'digest'] as const;

export function sourceFields({ spec, status }: Sections): SourceFields {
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
    chart: text(spec.chart),
    version: text(spec.version),
    valuesFiles: texts(spec.valuesFiles),
    observedSourceRevision: text(status.observedSourceArtifactRevision),
  };
}

export function kustomizationFields({ spec, status }: Sections): KustomizationFields {
  return {
    path: text(spec.path) ?? './',
    components: texts(spec.components),
    prune: spec.prune === true,
    deletionPolicy: text(spec.deletionPolicy) ?? 'MirrorPrune',
    force: spec.force === true,
    checksHealth: spec.wait === true || records(spec.healthChecks).length > 0,
    history: records(status.history).map((entry) => ({
      revision: text(record(entry.metadata).revision),
      status: text(entry.lastReconciledStatus) ?? '',
      firstReconciled: time(entry.firstReconciled),
      lastReconciled: time(entry.lastReconciled),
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
    history,
  };
}

/** Helm allows 53 characters; helm-controller shortens a longer name in this way. */
const shorten = (name: string): string =>
  name.length <= 53 ? name : `${name.slice(0, 40)}-${createHash('sha256').update(name).digest('hex').slice(0, 12)}`;
