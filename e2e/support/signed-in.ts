import { request } from 'node:http';
import { text } from 'node:stream/consumers';

/** Flags for a server that believes the test's own identity headers. */
export const BEHIND_PROXY = {
  auth: 'proxy',
  trustedProxy: ['127.0.0.1/32'],
  proxyGroupsHeader: 'X-Auth-Request-Groups',
};

export const user = (email: string, ...groups: string[]) => ({
  'x-auth-request-email': email,
  ...(groups.length > 0 && { 'x-auth-request-groups': groups.join(',') }),
});

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** Sends the path and headers just as they are, which fetch does not. */
export function rawGet(url: string, path: string, headers: Record<string, string | string[]> = {}) {
  return new Promise<{ status: number; body: string }>((resolve, reject) => {
    const { hostname: host, port } = new URL(url);
    request({ host, port, path, headers }, async (response) =>
      resolve({ status: response.statusCode ?? 0, body: await text(response) }),
    )
      .on('error', reject)
      .end();
  });
}
