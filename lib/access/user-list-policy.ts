import { folded, type Identity, isSameUser } from './caller';
import { isSensitive, NOBODY, type Policy, type Rights, withoutRights } from './policy';
import { ALL_PERMISSIONS, ALLOWED, type Decision, type Right, refused } from './viewer';

type OwnRights = (right: Right) => Promise<Decision>;

const everything = (role: Rights['role'], may: OwnRights): Rights => ({
  role,
  noAccess: null,
  notices: [],
  permissions: ALL_PERMISSIONS,
  administers: role !== 'viewer',
  impersonate: null,
  may,
});

/** With sign-in off there is no user, and Headway's own credentials decide. */
export const anonymousPolicy =
  (own: OwnRights): Policy =>
  async () =>
    everything('anonymous', own);

/** An entry is a user, `group:NAME`, `*@DOMAIN`, or `*` for everyone who signs in. */
function isListed(entries: readonly string[], { user, groups }: Identity): boolean {
  return entries.some((entry) => {
    if (entry === '*') return true;
    if (entry.startsWith('group:')) return groups.includes(entry.slice('group:'.length));
    if (entry.startsWith('*@')) return folded(user).endsWith(folded(entry.slice(1)));
    return isSameUser(entry, user);
  });
}

function asViewer(user: string, right: Right): Decision {
  if (right.verb === 'patch') return refused(`${user} is a viewer; only operators may act.`);
  return isSensitive(right) ? refused(`${user} is a viewer; only operators may read logs and Helm values.`) : ALLOWED;
}

/** For identities that the clusters' RBAC does not know. */
export function listPolicy(lists: { viewer: readonly string[]; operator: readonly string[] }, own: OwnRights): Policy {
  return async (identity) => {
    if (identity === null) return NOBODY;
    if (isListed(lists.operator, identity)) return everything('operator', own);
    if (isListed(lists.viewer, identity)) {
      return everything('viewer', async (right) => {
        const decision = asViewer(identity.user, right);
        return decision.allowed ? own(right) : decision;
      });
    }
    return withoutRights(
      `${identity.user} is on neither the list of viewers nor that of operators. Ask whoever runs Headway to add you with --viewer or --operator.`,
    );
  };
}
