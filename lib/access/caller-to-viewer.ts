import { type Caller, nameOf, ownerOf, type TokenGrant } from './caller';
import { isSensitive, type Policy, type Rights } from './policy';
import { ALLOWED, type Decision, type Permissions, type Right, refused, type Viewer } from './viewer';

function onlyClusters(permissions: Permissions, clusters: readonly string[]): Permissions {
  const reached = new Set(clusters);
  return {
    key: `${permissions.key}${JSON.stringify(clusters)}`,
    seesAll: false,
    unchecked: permissions.unchecked?.filter((cluster) => reached.has(cluster)),
    canSeeCluster: (cluster) => reached.has(cluster) && permissions.canSeeCluster(cluster),
    canSee: (ref) => reached.has(ref.cluster) && permissions.canSee(ref),
  };
}

function byScope({ name, scopes, clusters }: TokenGrant, right: Right): Decision {
  if (clusters && !clusters.includes(right.cluster)) return refused(`The token "${name}" does not reach this cluster.`);
  const needed = right.verb === 'patch' ? 'act' : isSensitive(right) ? 'inspect' : null;
  return needed && !scopes.includes(needed) ? refused(`The token "${name}" lacks the scope "${needed}".`) : ALLOWED;
}

/** Turns a caller into a viewer: the policy's decision, narrowed by --read-only and by a token's scopes. */
export class Viewers {
  constructor(
    private readonly policy: Policy,
    private readonly readOnly: boolean,
  ) {}

  rights(caller: Caller): Promise<Rights> {
    return this.policy(caller.identity, caller.token?.clusters);
  }

  /** Whose status links and tokens the caller may list and revoke: their own, or everyone's if undefined. */
  async ownerFilter(caller: Caller): Promise<string | undefined> {
    return caller.token === null && (await this.rights(caller)).administers ? undefined : ownerOf(caller);
  }

  async of(caller: Caller): Promise<Viewer> {
    const { permissions, may, impersonate } = await this.rights(caller);
    const { token } = caller;
    return {
      ...(token?.clusters ? onlyClusters(permissions, token.clusters) : permissions),
      name: nameOf(caller),
      caller,
      impersonate,
      may: async (right) => {
        if (right.verb === 'patch' && this.readOnly) return refused('Headway runs with --read-only.');
        const scoped = token ? byScope(token, right) : ALLOWED;
        return scoped.allowed ? may(right) : scoped;
      },
    };
  }
}
