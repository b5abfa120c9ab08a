/** Why a leftover stayed, and what removes it. */
import type { Leftover } from '../../api/deletion';
import type { Ref } from '../../api/ref';
import type { FluxObject } from '../../flux/object';
import { describeRef, toRef } from '../../flux/ref';
import type { Entry } from '../view/entry';
import { diagnosisOf } from './blocker';
import { dataIn, OPT_OUT_MARKS, whyKept } from './prune-rules';
import { kubectlOn, type Labelled, locate, type OptOut } from './scanned-object';

interface Cause {
  cause: string;
  /** Follows "Left behind:". */
  title: string;
  /** Follows "stays because". */
  why: string;
  /** A sentence of background. */
  note?: string;
}

const AZURE = "Prune is off by default in Azure's Flux extension and its Terraform resource.";

const optedOut = (mark: OptOut): Cause => ({
  cause: 'prune-disabled',
  title: 'it opts out of pruning',
  why: `it is marked \`${OPT_OUT_MARKS[mark]}\``,
});

function underLiveOwner(object: Labelled, owner: FluxObject): Cause {
  const left = `it left the inventory of ${describeRef(owner)}`;
  if (object.optOut) return optedOut(object.optOut);
  if (owner.kustomization?.prune === false) {
    return { cause: 'prune-off', title: 'prune is off', why: `${left}, which has prune off`, note: AZURE };
  }
  const how = owner.release ? 'An upgrade failed to delete it' : 'Prune was off then, or the deletion was refused';
  const note = `${how}, and Flux does not try again.`;
  return { cause: 'not-in-inventory', title: 'it was never pruned', why: `${left} without being deleted`, note };
}

/** What can have happened, less what was seen not to. */
function waysToLeave(release: boolean, seen: boolean): string {
  const ways = [
    !seen && 'it was suspended',
    !seen && !release && 'it had prune off',
    release && "Helm's record went with its Namespace",
    'its ServiceAccount went first',
    'its finalizer was removed by hand',
  ].filter(Boolean);
  const unseen = `${release ? '' : ` ${AZURE}`} If the owner lives on a cluster that Headway does not read, nothing is wrong.`;
  return `An owner leaves its objects if ${ways.join(', or ')}.${seen ? '' : unseen}`;
}

function underGoneOwner(object: Labelled, deletedOwner: FluxObject | undefined): Cause {
  const owner = describeRef(object.owner);
  if (deletedOwner?.suspended) {
    const title = 'its owner was deleted while suspended';
    return { cause: 'owner-deleted-suspended', title, why: `${owner} was deleted while suspended` };
  }
  if (deletedOwner && whyKept(deletedOwner)) {
    const orphan = deletedOwner.kustomization?.deletionPolicy === 'Orphan';
    return {
      cause: 'owner-deleted-prune-off',
      title: 'its owner was deleted without pruning',
      why: `${owner} was deleted with ${orphan ? '`deletionPolicy: Orphan`' : 'prune off'}`,
      note: orphan ? undefined : AZURE,
    };
  }
  if (object.optOut) return optedOut(object.optOut);
  const release = object.owner.kind === 'HelmRelease';
  if (release && object.kind === 'CustomResourceDefinition') {
    const why = `${owner} is gone, and Helm never deletes what is in a chart's crds folder`;
    return { cause: 'helm-keeps-crds', title: "Helm keeps a chart's CRDs", why };
  }
  const note = waysToLeave(release, deletedOwner !== undefined);
  return { cause: 'owner-gone', title: 'its owner is gone', why: `${owner} went without removing it`, note };
}

/** `entry` is its owner's. `deletedOwner` is the owner as it was deleted, if that was seen. */
export function explainLeftover(
  object: Labelled,
  entry: Entry | undefined,
  deletedOwner: FluxObject | undefined,
): Leftover {
  const owner = entry?.object;
  const { cause, title, why, note } = owner ? underLiveOwner(object, owner) : underGoneOwner(object, deletedOwner);
  const release = object.owner.kind === 'HelmRelease';
  const data = dataIn(object);
  // An apply that failed half-way may have brought it back, and the inventory would not say so.
  const isInDoubt = entry !== undefined && (entry.settled?.status ?? 'failed') === 'failed';
  const remedy = [
    isInDoubt && "Its owner's last run has not succeeded, and may have applied it again, so wait for one that does.",
    object.optOut || release
      ? 'If it is no longer wanted, delete it by hand.'
      : 'Delete it by hand; or put it back in git, turn prune on, and remove it again.',
    data && `Take care: ${data}`,
    release
      ? 'No later upgrade or uninstall will remove it, because no release lists it.'
      : 'Turning prune on now will not remove it: Flux prunes only what an inventory lists.',
    note,
  ];
  const diagnosis = diagnosisOf({
    cause,
    title: `Left behind: ${title}`,
    summary: `${describeRef(object)} stays because ${why}.`,
    remedy: remedy.filter(Boolean).join(' '),
    commands: [kubectlOn(object, 'get', '-o', 'wide'), ...(isInDoubt ? [] : [kubectlOn(object, 'delete')])],
  });
  return { ...toRef(object), group: object.group, owner: object.owner, diagnosis, stale: false };
}

/** helm-controller names a chart `<namespace>-<name>`, which cannot be split for certain. */
function releaseOf({ cluster, namespace, name }: FluxObject): Ref {
  const cut = name.startsWith(`${namespace}-`) ? namespace.length : name.indexOf('-');
  return {
    cluster,
    kind: 'HelmRelease',
    namespace: cut > 0 ? name.slice(0, cut) : namespace,
    name: name.slice(cut + 1),
  };
}

export function explainChart(chart: FluxObject, deletedOwner: FluxObject | undefined): Leftover {
  const why = deletedOwner?.suspended
    ? `${describeRef(deletedOwner)} was deleted while suspended`
    : 'That happens when a release is deleted while suspended, or its finalizer is removed';
  const diagnosis = diagnosisOf({
    cause: 'chart-unused',
    title: 'Left behind: no release uses this chart',
    summary: `No HelmRelease uses ${describeRef(chart)}, and source-controller keeps fetching it. ${why}.`,
    remedy:
      'Turning prune on will not remove it, because it is in no inventory. Delete it by hand; a release that needs it makes it again.',
    commands: [kubectlOn(locate(chart), 'delete')],
  });
  return {
    ...toRef(chart),
    owner: deletedOwner ? toRef(deletedOwner) : (chart.owner ?? releaseOf(chart)),
    diagnosis,
    stale: false,
  };
}
