import { expect, it } from 'vitest';
import { resourcePath } from './paths';

const PODS = { group: '', version: 'v1', plural: 'pods' };
const ROLES = { group: 'rbac.authorization.k8s.io', version: 'v1', plural: 'clusterroles' };

it('builds core and group paths, with each segment encoded', () => {
  expect(resourcePath(PODS, { namespace: 'a', name: 'b', subresource: 'log' })).toBe('/api/v1/namespaces/a/pods/b/log');
  expect(resourcePath(ROLES, { namespace: '', name: 'system:x?y' })).toBe(
    '/apis/rbac.authorization.k8s.io/v1/clusterroles/system%3Ax%3Fy',
  );
});

it.each(['', '.', '..', 'b/log', '%2e%2e', '\ud800'])('refuses the name %j, which would lead elsewhere', (name) => {
  expect(() => resourcePath(PODS, { namespace: 'a', name })).toThrow('not a valid Kubernetes name');
});
