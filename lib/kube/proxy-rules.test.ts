import { expect, it } from 'vitest';
import { proxyFromEnvironment } from './proxy-rules';

it.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', 'example.com', false],
  ['https://api.example.com', 'other, .example.com', false],
  ['https://example.com', '*.example.com', true],
  ['https://notexample.com', 'example.com', true],
  ['https://api.example.com:6443', 'example.com:443', true],
  ['https://api.example.com', 'example.com:443', false],
  ['https://api.example.com', '*', false],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '198.51.100.0/24,192.0.2.0/99', true],
  ['https://[2001:db8::1]', '2001:db8::/32', false],
  ['https://127.0.0.1:6443', '', false],
  ['http://api.example.com', '', false],
])('%s with NO_PROXY=%j goes through HTTPS_PROXY: %s', (server, rules, proxied) => {
  const proxy = proxyFromEnvironment(new URL(server), { https_proxy: 'proxy.example:3128', NO_PROXY: rules });
  expect(proxy).toBe(proxied ? 'http://proxy.example:3128' : null);
});
