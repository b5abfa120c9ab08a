import { describe, expect, test } from 'vitest';
import type { HttpError } from '../http/errors';
import { type HostOriginOptions, hostOriginCheck } from './host-origin-check';
import { inRanges, parseRange } from './ip-addresses';

const LOCAL: HostOriginOptions = { host: '127.0.0.1', publicUrl: undefined, allowedHost: [] };
const DEPLOYED: HostOriginOptions = {
  host: '0.0.0.0',
  publicUrl: 'https://headway.example.com',
  allowedHost: ['headway.flux-system.svc'],
};

function verdict(options: HostOriginOptions, headers: Record<string, string>, method = 'POST', path = '/api/v1/x') {
  try {
    hostOriginCheck(options)({ method, url: new URL(path, 'http://headway'), headers, peer: '' });
    return 'admitted';
  } catch (error) {
    return (error as HttpError).code;
  }
}

describe('Host', () => {
  test.each(['localhost:3000', 'LOCALHOST.', '127.0.0.1:8080', '[::1]:3000'])('on loopback, %s is ours', (host) => {
    expect(verdict(LOCAL, { host })).toBe('admitted');
  });

  test.each(['', 'localhost.example', '127.0.0.1.example', 'localhost:1@example', '192.0.2.7', 'example:80'])(
    'on loopback, %j is foreign',
    (host) => expect(verdict(LOCAL, { host })).toBe('foreign-host'),
  );

  test('elsewhere, addresses and the given names are ours, and no other name', () => {
    for (const host of ['headway.example.com', 'headway.flux-system.svc:80', '192.0.2.7:3000', '[2001:db8::7]']) {
      expect(verdict(DEPLOYED, { host }), host).toBe('admitted');
    }
    expect(verdict(DEPLOYED, { host: 'wiki.example.com' })).toBe('foreign-host');
    expect(verdict(DEPLOYED, { host: 'wiki.example.com' }, 'GET', '/readyz')).toBe('admitted');
  });
});

describe('Origin', () => {
  const host = 'headway.example.com';

  test.each([
    'https://wiki.example.com',
    'http://headway.example.com',
    'https://headway.example.com:8443',
    'https://headway.example.com.example',
    'null',
  ])('%s is not the public URL', (origin) => expect(verdict(DEPLOYED, { host, origin })).toBe('foreign-origin'));

  test('the public URL passes, also when a proxy rewrites the Host, and so does a port-forward', () => {
    expect(verdict(DEPLOYED, { host, origin: `https://${host}` })).toBe('admitted');
    expect(verdict(DEPLOYED, { host: '192.0.2.7:3000', origin: `https://${host}` })).toBe('admitted');
    expect(verdict(DEPLOYED, { host: 'localhost:9000', origin: 'http://localhost:9000' })).toBe('admitted');
    expect(verdict(DEPLOYED, { host: 'localhost:9000', origin: 'http://localhost:9001' })).toBe('foreign-origin');
  });

  test('without one, a browser that says the write is from a sibling is believed', () => {
    expect(verdict(DEPLOYED, { host, 'sec-fetch-site': 'same-site' })).toBe('foreign-origin');
    expect(verdict(DEPLOYED, { host, 'sec-fetch-site': 'cross-site' }, 'GET')).toBe('admitted');
  });

  test('any site may read a status link', () => {
    expect(verdict(DEPLOYED, { host, origin: 'https://wiki.example.com' }, 'GET', '/s/x/status.json')).toBe('admitted');
  });
});

test('a range holds its addresses in either spelling', () => {
  const trusted = inRanges(['10.1.0.0/16', 'fd00::/8', '192.0.2.7']);
  expect(['10.1.2.3', '::ffff:10.1.2.3', 'fd12::1', '192.0.2.7'].map(trusted)).not.toContain(false);
  expect(['10.2.0.1', '::1', '192.0.2.8', ''].map(trusted)).not.toContain(true);
  expect(['10.0.0.0/33', '10.0.0.0/', 'gateway', '10.0.0/8', '::/129'].map(parseRange)).toEqual(Array(5).fill(null));
});
