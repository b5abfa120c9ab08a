import { expect, it } from 'vitest';
import { MentionFinder } from './mentions';

const web = { cluster: 'folly', kind: 'Kustomization', namespace: 'shop', name: 'web' };
const finder = new MentionFinder([
  ['folly', 'shop', 9],
  ['folly', 'vault', 9],
  ['folly', 'gone', 4],
  ['folly', 'flux-system', 9],
  ['arn:aws/edge', '', 9],
]);

function mentionsOf(
  summary: string,
  { message = '', commands = [] as string[], blockedBy = [] as (typeof web)[] } = {},
) {
  const resource = { message, blockedBy, warnings: [], lag: null, diagnosis: { summary, remedy: '', commands } };
  return finder.of({ object: { ...web, targetNamespace: null, conditions: [] }, resource }, 5);
}

it.each([
  ['It reads GitRepository flux-system/infra.', {}, ['GitRepository flux-system/infra']],
  ['It reads Secret vault/key.', { message: 'no secret vault/key' }, []],
  ['Kustomization shop/web failed on folly, in shop and not in flux-system or vault-2.', {}, []],
  ['The path is gone.', {}, []],
  ['Look in vault.', {}, ['Kustomization vault/']],
  ['Newer on arn:aws/edge.', {}, ['Cluster /arn:aws/edge']],
  ['It waits in a cycle with db.', { blockedBy: [{ ...web, name: 'db' }] }, ['Kustomization shop/db']],
  ['', { commands: ['kubectl get pods -n vault'] }, ['Kustomization vault/']],
])('finds what %j names, given %j', (summary, rest, expected) => {
  const refs = mentionsOf(summary, rest).flatMap((mention) => mention.refs);
  expect(refs.map(({ kind, namespace, name }) => `${kind} ${namespace}/${name}`)).toEqual(expected);
});

it('falls back clause by clause, and to nothing where the first names something', () => {
  expect(
    mentionsOf('Secret a/b is missing; there is one in vault. Create it.').map(({ fallback }) => fallback),
  ).toEqual(['Secret a/b is missing; Create it.', null]);
});
