/** Why a leftover stayed, and what removes it. */
import type { Leftover } from '../../api/deletion';
import type { Ref } from '../../api/ref';
import type { FluxObject } from '../../flux/object';
import { describeRef, toRef } from '../../flux/ref';
import { kubectlOn, type Labelled, locate, type OptOut } from './findings';
import { diagnosisOf } from './hold';
import { dataIn, OPT_OUT_MARKS, whyKept } from './prune-rules';

type Cause = [cause: string, title: string, why: string];

const AZURE = "That is the default of Azure's Flux extension and of its Terraform resource.";

const optedOut = (mark: OptOut): Cause => [
  'prune-disabled',
  'Left behind: it opts out of pruning',
  `it is marked \`${OPT_OUT_MARKS[mark]}\``,
];

function underLiveOwner(object: Labelled, owner: FluxObject): Cause {
  const left = `it is no longer in the inventory of ${describeRef(owner)}`;
  if (owner.kustomization?.prune === false)
    return ['prune-off', 'Left behind: prune is off', `${left}, which has prune off. ${AZURE}`];
  if (object.optOut) return optedOut(object.optOut);
  const how = owner.release
    ? 'An upgrade failed to delete it'
    : 'Prune was off when it left, or its deletion was refused';
  return ['not-in-inventory', 'Left behind: it was never pruned', `${left}. ${how}, and Flux does not try again`];
}

function underGoneOwner(object: Labelled, departed: FluxObject | undefined): Cause {
  const owner = describeRef(object.owner);
  if (departed?.suspended) {
    return [
      'owner-deleted-suspended',
      'Left behind: its owner was deleted while suspended',
      `${owner} was deleted while suspended`,
    ];
  }
  const kept = departed && whyKept(departed);
  if (kept) {
    const azure = departed.kustomization?.prune === false ? `. ${AZURE}` : '';
    return [
      'owner-deleted-prune-off',
      'Left behind: its owner was deleted without pruning',
      `${owner} was deleted while ${kept}${azure}`,
    ];
  }
  if (object.optOut) return optedOut(object.optOut);
  const release = object.owner.kind === 'HelmRelease';
  if (release && object.kind === 'CustomResourceDefinition') {
    return [
      'helm-keeps-crds',
      "Left behind: Helm keeps a chart's CRDs",
      `${owner} is gone, and Helm never deletes what is in a chart's crds folder`,
    ];
  }
  const ways = [
    ...(departed ? [] : ['it was deleted while suspended']),
    ...(release
      ? ["Helm's record went with its Namespace"]
      : departed
        ? []
        : ["it had prune off, as Azure's extension has by default"]),
    'its ServiceAccount went first',
  ];
  const elsewhere = departed ? '' : '. Or it lives on a cluster that Headway does not read, and nothing is wrong';
  return [
    'owner-gone',
    'Left behind: its owner is gone',
    `${owner} is gone without removing it. That happens when ${ways.join(', or ')}, or its finalizer was removed${elsewhere}`,
  ];
}

/** `departed` is the owner as it was deleted, if that was seen. */
export function explainLeftover(
  object: Labelled,
  owner: FluxObject | undefined,
  departed: FluxObject | undefined,
): Leftover {
  const [cause, title, why] = owner ? underLiveOwner(object, owner) : underGoneOwner(object, departed);
  const data = dataIn(object);
  const remedy = [
    object.owner.kind === 'HelmRelease'
      ? 'No later upgrade or uninstall will remove it, because no release lists it.'
      : 'Turning prune on now will not remove it: Flux prunes only what an inventory lists.',
    object.optOut || object.owner.kind === 'HelmRelease'
      ? 'If it is no longer wanted, delete it by hand.'
      : 'Delete it by hand; or put it back in git, turn prune on, and remove it again.',
    ...(data ? [`Take care: ${data}`] : []),
  ].join(' ');
  const summary = `${describeRef(object)} stays because ${why}`.replace(/\.?$/, '.');
  const commands = [kubectlOn(object, 'get', '-o', 'wide'), kubectlOn(object, 'delete')];
  return { ...toRef(object), owner: object.owner, diagnosis: diagnosisOf({ cause, title, summary, remedy, commands }) };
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

export function explainChart(chart: FluxObject, departed: FluxObject | undefined): Leftover {
  const why = departed?.suspended
    ? `${describeRef(departed)} was deleted while suspended`
    : 'That happens when a release is deleted while suspended, or its finalizer is removed';
  const diagnosis = diagnosisOf({
    cause: 'chart-unused',
    title: 'Left behind: no release uses this chart',
    summary: `No HelmRelease uses ${describeRef(chart)}, and source-controller keeps fetching it. ${why}.`,
    remedy:
      'Turning prune on will not remove it, because it is in no inventory. Delete it by hand; a release that needs it makes it again.',
    commands: [kubectlOn(locate(chart), 'delete')],
  });
  return { ...toRef(chart), owner: departed ? toRef(departed) : (chart.owner ?? releaseOf(chart)), diagnosis };
}
