import { expect, it } from 'vitest';
import { normaliseMessage } from './normalise-message';

it.each([
  ['health check failed after 9m30.0214s: timeout', 'health check failed after 41.3ms: timeout'],
  ['stat /tmp/kustomization-2049817/apps: no such file', 'stat /tmp/kustomization-77/apps: no such file'],
  ['read tcp 10.0.0.4:51234->10.0.0.9:443: reset', 'read tcp 10.0.0.4:40001->10.0.0.9:443: reset'],
  ['denied, request id: 4Q2ZKX9B7', 'denied, request id: JH7A1PM2C'],
  ['uid 3f2b8c1e-9d4a-4c7b-8e21-0a1b2c3d4e5f differs', 'uid 00000000-1111-4222-8333-abcdefabcdef differs'],
  ['operation failed (id=48213)', 'operation failed (id=x9Qz7)'],
  ['upload failed, attempt 2 of 5', 'upload failed, attempt 3 of 5'],
  ['pod web-7d9f8b6c5d-x2k4p is not ready', 'pod web-5c8b7d4f9b-qzrtw is not ready'],
  ['expired at 2026-03-02T03:12:09Z', 'expired at 2026-03-02T03:22:10Z'],
  [
    'Helm rollback to previous release shop/web.v7 succeeded',
    'Helm rollback to previous release shop/web.v9 succeeded',
  ],
  [
    "timeout: [Deployment/a status: 'Failed', Job/b status: 'Failed']",
    "timeout: [Job/b status: 'Failed', Deployment/a status: 'Failed']",
  ],
])('takes %j for a retry of %j', (a, b) => {
  expect(normaliseMessage(a)).toBe(normaliseMessage(b));
});

it.each([
  ['unexpected status 401', 'unexpected status 503'],
  ['stat /tmp/kustomization-1/apps: no such file', 'stat /tmp/kustomization-1/infra: no such file'],
  ['client id is missing', 'client id is invalid'],
  ['invalid port: 80', 'invalid port: 81'],
  ['no chart version 6.1.0', 'no chart version 6.2.0'],
  ["Deployment/shop/web status: 'Failed'", "Deployment/shop/api status: 'Failed'"],
  ['dial tcp 10.0.0.9:443: refused', 'dial tcp 10.0.0.9:8443: refused'],
])('tells %j from %j', (a, b) => {
  expect(normaliseMessage(a)).not.toBe(normaliseMessage(b));
});
