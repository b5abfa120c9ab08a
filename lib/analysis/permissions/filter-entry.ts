import type { Cluster, Warning } from '../../api/cluster';
import type { Diagnosis } from '../../api/diagnosis';
import { describeRef, sameRef } from '../../flux/ref';
import type { Entry } from '../view/entry';
import type { FleetView } from '../view/fleet-view';
import { ASK_SOMEONE, type Discretion, type Permissions } from './permissions';

export interface Veil {
  /** The whole fleet. */
  view: FleetView;
  permissions: Permissions;
  discretion: Discretion;
}

/** Whether the hidden cause is missing, failing or suspended is hidden too. */
const heldByHidden = ({ resource }: Entry): Diagnosis => ({
  cause: 'held-by-hidden',
  title: 'Held up by something that you may not see',
  summary: `${describeRef(resource)} waits for an object that you may not see.`,
  remedy: ASK_SOMEONE,
  commands: [],
  reconcileHelps: false,
});

/** It must still warn: no incident that this viewer can see will. */
const HIDDEN_UPSTREAM: Warning = {
  code: 'upstream-hidden',
  summary:
    'Something that it reads or depends on, and that you may not see, is in trouble, so changes may not reach it.',
};

function veilWarning(warning: Warning, { object }: Entry, { view, permissions, discretion }: Veil): Warning[] {
  if (warning.code === 'children-failing') {
    const troubled = view.children(object).filter(({ resource }) => ['failed', 'blocked'].includes(resource.status));
    const seen = troubled.filter(({ resource }) => permissions.canSee(resource)).length;
    if (seen === troubled.length) return [warning];
    return seen > 0 ? [{ ...warning, summary: 'Some of what it applied is not ready.' }] : [];
  }
  const summary = discretion.trim(warning.summary);
  return [summary === null ? HIDDEN_UPSTREAM : { ...warning, summary }];
}

/** A visible object's verdict, without what it says of hidden ones. Its own spec and messages stay, as with kubectl. */
export function veilEntry(entry: Entry, veil: Veil): Entry {
  const { object, resource } = entry;
  const { diagnosis, warnings, lag } = resource;
  if (!diagnosis && warnings.length + resource.blockedBy.length === 0 && !lag?.summary) return entry;

  const { permissions, discretion } = veil;
  const blockedBy = resource.blockedBy.filter((ref) => permissions.canSee(ref));
  const hidden = resource.blockedBy.filter((ref) => !permissions.canSee(ref));
  const heldFromOutside = hidden.length > 0;
  // With several causes, the diagnosis is of one, which may be the visible one.
  const ofHidden =
    heldFromOutside && (blockedBy.length === 0 || hidden.some(({ name }) => diagnosis?.summary.includes(name) ?? true));
  const own = [object.targetNamespace, resource.message, ...object.conditions.map(({ message }) => message)].join(' ');
  const veiledWarnings = warnings.flatMap((warning) => veilWarning(warning, entry, veil));
  return {
    ...entry,
    // Where a cycle's head is hidden, no visible member would stand for it.
    fault: heldFromOutside && blockedBy.some((ref) => sameRef(ref, object)) ? 'cycle' : entry.fault,
    resource: {
      ...resource,
      blockedBy,
      diagnosis: ofHidden ? heldByHidden(entry) : diagnosis && discretion.diagnosis(diagnosis, own),
      warnings: [...new Set(veiledWarnings)],
      lag: lag?.summary ? { ...lag, summary: heldFromOutside ? null : discretion.trim(lag.summary) } : lag,
    },
  };
}

/** Coverage names namespaces, and a warning may name another cluster. */
export function veilCluster(cluster: Cluster, { permissions, discretion }: Veil): Cluster {
  const sees = (kind: string, namespace: string): boolean =>
    permissions.canSee({ cluster: cluster.name, kind, namespace, name: '' });
  const { problem, kinds, controllers, warnings } = cluster;
  const narrowed = kinds.some(({ kind, namespaces }) => namespaces?.some((each) => !sees(kind, each)));
  return {
    ...cluster,
    problem: problem?.code === 'partly-covered' && narrowed ? { ...problem, summary: `${problem.title}.` } : problem,
    warnings: warnings.filter(({ code, summary }) => code !== 'duplicate-cluster' || !discretion.reveals(summary)),
    kinds: kinds.map((each) => ({
      ...each,
      namespaces: each.namespaces?.filter((namespace) => sees(each.kind, namespace)) ?? null,
    })),
    controllers:
      controllers?.map((each) => (sees('Deployment', each.namespace) ? each : { ...each, message: null })) ?? null,
  };
}
