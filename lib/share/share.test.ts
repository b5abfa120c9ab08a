import { describe, expect, test } from 'vitest';
import { expiryOf } from '../access/parse-expiry';
import { ShareScope } from '../api/share';
import { badgeOf } from './badge';
import { publicMessage } from './public-message';

describe('a scope', () => {
  test.each([
    {},
    { cluster: 'a' },
    { cluster: 'a', kind: 'Namespace', namespace: '', name: 'b' },
    { commit: 'abcdef0' },
  ])('%j is one', (scope) => expect(ShareScope.parse(scope)).toEqual(scope));

  test.each([
    { kind: 'Kustomization' },
    { cluster: 'a', namespace: 'b' },
    { clutser: 'a' },
    { cluster: '' },
    { cluster: null },
    { cluster: 'a', incident: 'b' },
    { commit: 'main' },
  ])('%j is refused rather than widened', (scope) => expect(ShareScope.safeParse(scope).success).toBe(false));
});

test('a lifetime is seconds or a duration, within the limit', () => {
  const expiry = (expiresIn?: number | string) => expiryOf(expiresIn, 7_200_000, 3_600_000, 0).getTime();
  expect([expiry(90), expiry('90'), expiry('1m30s'), expiry()]).toEqual([90_000, 90_000, 90_000, 3_600_000]);
  expect(() => expiry('2h')).toThrow('may be 1h at most');
  for (const wrong of ['soon', '0', '-1h', '']) expect(() => expiry(wrong)).toThrow('"expiresIn"');
});

test.each([
  [
    'Get "https://api.folly.internal:6443/apis": dial tcp 10.0.0.1:6443: i/o timeout',
    'Get "[address]": dial tcp [address]: i/o timeout',
  ],
  ['lookup git.corp.internal on [fd00::a]:53: no such host', 'lookup [address] on [address]: no such host'],
  ['certificate is not valid for api.folly.internal', 'certificate is not valid for [address]'],
  ['dial tcp db.shop.svc:5432: refused', 'dial tcp [address]: refused'],
  ['dial tcp gitea:3000: connect: refused', 'dial tcp [address]: connect: refused'],
  ["unable to clone 'git@git.corp.internal:platform/infra.git': no", "unable to clone '[address]': no"],
  ['deploy@gitea:infra and git.corp.internal:platform/infra.git', '[address] and [address]'],
  ['git@gitea: Permission denied', '[address]: Permission denied'],
  ['valid for fd00:10:96::1, ::1, ::ffff:10.0.0.1, not x', 'valid for [address], [address], [address], not x'],
  ['2001:db8:0:1:2:3:4:5: no route to fe80::1%eth0 or fd00::/64', '[address]: no route to [address] or [address]/64'],
  ...['at 2026-03-01T10:00:00Z, 10:00:00', 'redis:7.2 at 6.7.1@sha256:1234', 'main@sha1:12345, std::bad_alloc'].map(
    (text) => [text, text],
  ),
  ['spec.replicas: Invalid value: "many": must be a number', 'spec.replicas: Invalid value: [value]: must be a number'],
  ['upgrade failed\n\nLast Helm logs:\n\nsetting x', 'upgrade failed'],
  [
    'Applied revision: main@sha1:1a2b3c4 with chart podinfo@6.7.1',
    'Applied revision: main@sha1:1a2b3c4 with chart podinfo@6.7.1',
  ],
])('the message %j is shared as %j', (message, shared) => {
  expect(publicMessage(message, [{ server: 'https://api.folly.internal:6443' }])).toBe(shared);
});

test('a badge keeps a name as text, and dates a frozen verdict', () => {
  const badge = badgeOf('<b>&"', 'ok', '2026-03-01T10:00:00Z');
  expect(badge).toContain('&#60;b&#62;&#38;&#34;: healthy on 2026-03-01');
  expect(badge).not.toContain('<b>');
});
