import pLimit from 'p-limit';
import { record, text } from '../../formats/json';
import { quote } from '../../formats/shell';
import type { KubeClient } from '../../kube/client';
import { type Check, passed } from './check';
import type { Permission, Requirement } from './required-permissions';

const CONCURRENCY = 8;
const MAX_NAMED = 3;
/** The context that lacks a permission cannot grant it. Unset, the shell refuses, and no other cluster is changed. */
const AS_ADMIN = `kubectl --context "\${ADMIN_CONTEXT:?}"`;

async function isAllowed(client: KubeClient, permission: Permission, namespace?: string): Promise<boolean> {
  const [resource, subresource] = permission.resource.split('/');
  const review = await client.post('/apis/authorization.k8s.io/v1/selfsubjectaccessreviews', {
    apiVersion: 'authorization.k8s.io/v1',
    kind: 'SelfSubjectAccessReview',
    spec: { resourceAttributes: { ...permission, resource, subresource, namespace } },
  });
  return record(review.status).allowed === true;
}

/** Null before Kubernetes 1.28. */
export async function whoAmI(client: KubeClient): Promise<string | null> {
  const review = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  const answer = await client.post('/apis/authentication.k8s.io/v1/selfsubjectreviews', review).catch(() => null);
  return text(record(record(answer?.status).userInfo).username);
}

const distinct = (values: string[]): string[] => [...new Set(values)];
const verbsOf = (permissions: Permission[]): string[] => distinct(permissions.map(({ verb }) => verb));
const resourcesOf = (permissions: Permission[]): string[] =>
  distinct(permissions.map(({ group, resource }) => (group ? `${resource}.${group}` : resource)));

function describe(missing: Permission[]): string {
  const names = distinct(missing.map(({ resource, name }) => (name ? `${resource}/${name}` : resource)));
  const rest = names.length - MAX_NAMED;
  const resources = rest > 1 ? `${names.slice(0, MAX_NAMED).join(', ')} and ${rest} more` : names.join(', ');
  return `may not ${new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(verbsOf(missing))} ${resources.replace('*', 'every kind')}`;
}

/** Applied and not created, so that the fix also works a second time, after Flux has gained a kind. */
function fixFor({ role, permissions }: Requirement, user: string | null): string[] {
  const apply = (...args: string[]): string =>
    `${AS_ADMIN} create ${args.map(quote).join(' ')} --dry-run=client -o yaml | ${AS_ADMIN} apply -f -`;
  const names = permissions.flatMap(({ name }) => (name ? [`--resource-name=${name}`] : []));
  const subject = (user ?? 'user').toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return [
    apply('clusterrole', role, `--verb=${verbsOf(permissions)}`, `--resource=${resourcesOf(permissions)}`, ...names),
    apply('clusterrolebinding', `${role}-${subject}`, `--clusterrole=${role}`, `--user=${user ?? 'USER'}`),
  ];
}

interface CheckedUser {
  client: KubeClient;
  user: string | null;
  /** Where Headway falls back to when it may not act cluster-wide. */
  namespaces: string[];
}

/** Asks the cluster itself about each permission, so that any authoriser is covered, not RBAC alone. */
export function checkPermissions(
  { client, user, namespaces }: CheckedUser,
  requirements: Requirement[],
): Promise<Check[]> {
  const limit = pLimit(CONCURRENCY);
  async function lacking(permissions: Permission[], namespace?: string): Promise<Permission[]> {
    const allowed = await limit.map(permissions, (permission) => isAllowed(client, permission, namespace));
    return permissions.filter((_, index) => !allowed[index]);
  }
  async function check(requirement: Requirement): Promise<Check> {
    const missing = await lacking(requirement.permissions);
    if (missing.length === 0) return passed(requirement.name, requirement.granted);
    const narrow = await Promise.all(namespaces.map((namespace) => lacking(missing, namespace)));
    const allowedIn = namespaces.filter((_, index) => narrow[index]?.length === 0);
    const outside = allowedIn.length > 0 ? ` outside ${allowedIn.join(', ')}` : '';
    const summary = `${describe(missing)}${outside}. ${requirement.lacking}`;
    if (requirement.level === 'note') return { name: requirement.name, level: 'note', summary };
    return {
      name: requirement.name,
      level: outside ? 'warning' : requirement.level,
      code: 'permission-missing',
      summary,
      remedy: `Set ADMIN_CONTEXT to an administrator's context on this cluster${user ? '' : ', replace USER'} and run:`,
      commands: fixFor(requirement, user),
    };
  }
  return Promise.all(requirements.filter(({ permissions }) => permissions.length > 0).map(check));
}
