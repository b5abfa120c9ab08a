import { createHash } from 'node:crypto';
import type { Warning } from '../api/cluster';
import type { Clusters } from '../fleet/collector/clusters';
import { fluxKind } from '../flux/kinds';
import { isWholeCluster } from '../flux/ref';
import { formatDuration } from '../formats/duration';
import { ownDecision, type Review, userDecision } from './access-reviews';
import { type Identity, isReserved } from './caller';
import type { GrantCache, Lookup } from './grant-cache';
import { NOBODY, type Policy } from './policy';
import { EVERY_KIND, type MayList } from './read-grants';
import { ALL_PERMISSIONS, type Permissions, refused } from './viewer';

export interface RbacOptions {
  clusters(): string[];
  grants: GrantCache;
  review: Review;
  userPrefix: string;
  groupPrefix: string;
  impersonate: boolean;
  graceMs: number;
}

/** A Ref carries no API group, so a kind that several groups define needs the right to each of them. */
export function listReviewer(review: Review, clusters: Pick<Clusters, 'discovery'>) {
  return (subject: Identity, cluster: string): MayList =>
    async (kind, namespace) => {
      const known = kind === EVERY_KIND ? { group: '*', plural: '*' } : fluxKind(kind);
      const resources = known
        ? [known]
        : (await clusters.discovery(cluster)).resources.filter((resource) => resource.kind === kind);
      const answers = resources.map(({ group, plural }) =>
        review(subject, { cluster, verb: 'list', group, resource: plural, namespace }),
      );
      return answers.length > 0 && (await Promise.all(answers)).every(Boolean);
    };
}

function permissionsOf(lookups: ReadonlyMap<string, Lookup>): Permissions {
  if (lookups.size > 0 && [...lookups.values()].every(({ grants }) => grants?.isTotal)) return ALL_PERMISSIONS;
  // An unreachable cluster that vanished with its objects would leave a green page behind.
  const isShown = (lookup: Lookup | undefined): boolean => lookup?.expired ?? lookup?.grants?.isEmpty === false;
  const canSeeCluster = (cluster: string): boolean => isShown(lookups.get(cluster));
  const seen = [...lookups].flatMap(([name, lookup]) => (isShown(lookup) ? [name, lookup.grants?.digest] : []));
  const unchecked = [...lookups].flatMap(([name, { grants }]) => (grants ? [] : name));
  return {
    key: createHash('sha256')
      .update(JSON.stringify([seen, unchecked]))
      .digest('base64url'),
    seesAll: false,
    unchecked,
    canSeeCluster,
    canSee: (ref) =>
      isWholeCluster(ref)
        ? canSeeCluster(ref.cluster)
        : (lookups.get(ref.cluster)?.grants?.allows(ref.kind, ref.namespace) ?? false),
  };
}

/** The notices name only clusters that the user may see. */
function noticesOf(all: [string, Lookup][], graceMs: number): Warning[] {
  const held = all.flatMap(([name, { grants, problem }]) => (problem && grants && !grants.isEmpty ? name : []));
  const notices: (Warning | false)[] = [
    all.some(([, { problem }]) => problem === 'reviews-forbidden') && {
      code: 'reviews-forbidden',
      summary:
        'Headway may not create SubjectAccessReviews on every cluster. Where it may not, it cannot check your rights, and leaves the cluster out.',
    },
    all.some(([, { grants, problem }]) => problem === 'unreachable' && !grants) && {
      code: 'rights-unknown',
      summary: 'Not every cluster is answering. Where your rights cannot be checked, its objects are left out.',
    },
    held.length > 0 && {
      code: 'rights-held',
      summary: `Your rights on ${held.join(', ')} cannot be checked just now. The last answer holds for ${formatDuration(graceMs / 1000)} at most.`,
    },
  ];
  return notices.filter((notice) => notice !== false);
}

/** Each cluster's own RBAC decides. */
export function rbacPolicy(options: RbacOptions): Policy {
  const { grants, review, userPrefix, groupPrefix, impersonate } = options;
  return async (identity, tokenClusters) => {
    if (identity === null || isReserved(userPrefix + identity.user)) return NOBODY;
    const subject: Identity = {
      user: userPrefix + identity.user,
      groups: identity.groups.map((group) => groupPrefix + group).filter((group) => !isReserved(group)),
    };
    const lookups = await grants.lookup(subject, options.clusters());
    const permissions = permissionsOf(lookups);
    const seesNoCluster = lookups.size > 0 && ![...lookups.keys()].some(permissions.canSeeCluster);
    const groups = subject.groups.length > 0 ? `in the groups ${subject.groups.join(', ')}` : 'in no group';
    return {
      role: 'rbac',
      permissions,
      administers: permissions.seesAll,
      impersonate: impersonate ? subject : null,
      notices: noticesOf(
        [...lookups].filter(([name]) => tokenClusters?.includes(name) ?? true),
        options.graceMs,
      ),
      noAccess: seesNoCluster
        ? `No cluster has confirmed that the user ${subject.user}, ${groups}, may list Flux's objects. Ask for a RoleBinding that grants list on them, or for whoever runs Headway to use --viewer and --operator.`
        : null,
      async may(right) {
        // The same words for a cluster that is hidden and for one that does not exist.
        if (!permissions.canSeeCluster(right.cluster)) return refused(`${subject.user} has no rights on this cluster.`);
        const decision = await userDecision(review, subject, right);
        const sentAsUser = impersonate && right.verb === 'patch';
        return decision.allowed && !sentAsUser ? ownDecision(review, right) : decision;
      },
    };
  };
}
