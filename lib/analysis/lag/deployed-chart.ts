import { deployedSnapshot, type FluxObject } from '../../flux/object';
import { parseChartVersion, revisionId } from '../../flux/revision';
import type { RevisionOrder } from './revision-order';
import { trackedRefOf } from './tracked-ref';

/** The source revision in a chart's version, which it has with `reconcileStrategy: Revision`. */
export function builtFrom(chart: FluxObject, source: FluxObject, revisionOrder: RevisionOrder): string | null {
  const { hash } = parseChartVersion(chart.revision ?? '');
  if (!hash) return null;
  const fetched = revisionOrder.log.fetchesOf(source).findLast(({ revision }) => revisionId(revision).startsWith(hash));
  return fetched?.revision ?? revisionOrder.git(trackedRefOf(source))?.graph.withPrefix(hash)[0] ?? null;
}

/** The revision of its OCIRepository that a release runs, as far as its history or its version tells. */
export function deployedArtifact(release: FluxObject, source: FluxObject, revisionOrder: RevisionOrder): string | null {
  if (!release.revision) return null;
  const snapshot = deployedSnapshot(release.release?.history ?? []);
  if (snapshot?.ociDigest) return snapshot.ociDigest;
  const { version, hash } = parseChartVersion(release.revision);
  const candidates = [source.revision ?? '', ...revisionOrder.log.fetchesOf(source).map(({ revision }) => revision)];
  const matches = (revision: string): boolean =>
    hash ? revisionId(revision).startsWith(hash) : parseChartVersion(revision.split('@')[0] ?? '').version === version;
  return candidates.find(matches) ?? release.revision;
}
