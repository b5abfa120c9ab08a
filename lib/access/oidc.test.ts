import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { storesOf } from '../../e2e/support/stores';
import { temporaryStorage } from '../db/temporary-storage';
import { Cookies } from './cookies';
import { deleteExpired } from './delete-expired';
import { identityFromClaims } from './oidc-client';
import { returnPath } from './oidc-sign-in';

const CLAIMS = { userClaim: 'email', groupsClaim: 'groups' };

test('claims give a user and the groups that a provider may assign', () => {
  const claims = { email: 'dev@example.com', groups: ['b', 'system:masters', 7, 'a', ''] };
  expect(identityFromClaims(claims, CLAIMS)).toEqual({ user: 'dev@example.com', groups: ['a', 'b'] });
  expect(identityFromClaims({ ...claims, groups: 'one' }, CLAIMS).groups).toEqual(['one']);
});

test.each([{}, { email: '' }, { email: 'system:admin' }, { email: 'dev@example.com', email_verified: 'false' }])(
  'the claims %j sign nobody in',
  (claims) => expect(() => identityFromClaims(claims, CLAIMS)).toThrow(expect.objectContaining({ status: 401 })),
);

test('sign-in returns to the page asked for, and never to another site', () => {
  expect(returnPath('/resources?q=a%20b&status=failed')).toBe('/resources?q=a%20b&status=failed');
  expect(['/auth/login', 'https://elsewhere.example', undefined].map(returnPath)).toEqual(['/', '/', '/']);
  const pieces = fc.constantFrom('/', '\\', '.', '..', '\t', '\n', '@', ':', '%2f', '?', '#', 'elsewhere.example');
  const site = 'https://headway.example.com';
  fc.assert(
    fc.property(fc.string({ unit: pieces }), (wanted) => new URL(returnPath(`/${wanted}`), site).origin === site),
    { seed: 1, numRuns: 2000 },
  );
});

test('over https, only a cookie that no sibling subdomain can set is read', () => {
  const cookies = new Cookies('https://headway.example.com');
  expect(cookies.set('session', 'v', 60)).toBe(
    '__Host-headway-session=v; Max-Age=60; Path=/; HttpOnly; Secure; SameSite=Lax',
  );
  const headers = { cookie: 'headway-session=planted; __Host-headway-session=real' };
  expect(cookies.read({ method: 'GET', url: new URL('http://headway'), headers, peer: '' }, 'session')).toBe('real');
});

test("Headway's cookies are told from the rest of the domain's", () => {
  const headers = { cookie: 'other=1; headway-login-a=x; headway-session=y; headway-login-b=z' };
  const request = { method: 'GET', url: new URL('http://headway'), headers, peer: '' };
  expect(new Cookies('http://localhost').names(request, 'login-')).toEqual(['login-a', 'login-b']);
});

test('a session is stored hashed, is known to every replica, and expires', async ({ onTestFinished }) => {
  const { db, close } = await temporaryStorage();
  onTestFinished(close);
  const identity = { user: 'dev@example.com', groups: [] };
  const secret = await storesOf(db).sessions.start(identity);
  const replica = storesOf(db).sessions;
  expect(await replica.find(secret)).toEqual(identity);
  expect(JSON.stringify(await db.session.findMany())).not.toContain(secret);

  await deleteExpired(db, 0, Date.now());
  expect(await db.session.count()).toBe(1);
  const later = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);
  onTestFinished(() => later.mockRestore());
  expect(await replica.find(secret)).toBeNull();
  await deleteExpired(db, 0, Date.now());
  expect(await db.session.count()).toBe(0);
});
