import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import net, { type AddressInfo, type LookupFunction } from 'node:net';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import type { CollectorOptions } from '../../lib/fleet/collector/start-collectors';
import type { ClusterEntry, UserEntry } from '../../lib/kube/context';
import { type Certificate, issueCertificate } from '../lab/certificates';
import { type ControlPlane, type LabCluster, startControlPlane } from '../lab/control-plane';
import { installCrds, openCrd } from '../lab/crds';
import { freePort } from '../lab/daemon';
import { Collected, QUICK_TIMINGS } from '../support/collected';
import { KUSTOMIZE } from '../support/kube-objects';
import { contextFor, writeKubeconfig } from '../support/kubeconfig';

let plane: ControlPlane;
let folly: LabCluster;
let seen: Collected;

const SECRET = 'do-not-show-this';
const YESTERDAY = new Date(Date.now() - 86_400_000);
const becomes = (state: object, name = 'folly') =>
  vi.waitFor(() => expect(seen.states.get(name)).toMatchObject(state), { timeout: 60_000, interval: 25 });
const connected = (name?: string) => becomes({ state: 'connected' }, name);

/** `api.test` is loopback, and no other name exists. */
const lookup: LookupFunction = (hostname, options, callback) => {
  const unknown = Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: 'ENOTFOUND' });
  const found = options.all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1';
  setImmediate(() => callback(hostname === 'api.test' ? null : unknown, found, 4));
};

function save(name: string, content: string): string {
  const file = path.join(plane.dir, name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content, { mode: 0o700 });
  return file;
}

type Variation = { cluster?: ClusterEntry; user?: UserEntry; options?: CollectorOptions };

function collect({ cluster, user, options }: Variation): void {
  const usual = contextFor(folly);
  const context = { cluster: { ...usual.cluster, ...cluster }, user: user ?? usual.user };
  const file = writeKubeconfig(path.join(plane.dir, 'config'), { folly: context });
  seen = new Collected({ kubeconfig: [file], lookup, ...options });
}

async function listen(server: net.Server): Promise<string> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}

const plugin = (script: string): UserEntry => {
  save('bin/login', `#!/bin/sh\ncd "$(dirname "$0")"\n${script}\n`);
  return { exec: { apiVersion: 'client.authentication.k8s.io/v1', command: './bin/login', provideClusterInfo: true } };
};

const admin = (notAfter?: Date): Certificate =>
  issueCertificate({ commonName: 'oncall', organisation: 'system:masters', issuer: plane.authority, notAfter });
const inline = ({ cert, key }: Certificate): UserEntry => ({
  'client-certificate-data': btoa(cert),
  'client-key-data': btoa(key),
});

/** A server whose certificate the lab's authority did not sign directly; it answers everything with an empty object. */
async function serverSignedBy(issuer: Certificate | undefined, notAfter?: Date): Promise<string> {
  const { cert, key } = issueCertificate({ commonName: 'other', hosts: ['127.0.0.1'], issuer, notAfter });
  return `https://${await listen(https.createServer({ cert, key }, (_request, response) => response.end('{}')))}`;
}
const intermediate = (): Certificate =>
  issueCertificate({ commonName: 'intermediate', authority: true, issuer: plane.authority });

function tunnel(from: net.Socket): net.Socket {
  const to = net.connect(Number(new URL(folly.server).port), '127.0.0.1');
  from.on('error', () => to.destroy()).pipe(to);
  return to.on('error', () => from.destroy()).pipe(from);
}

beforeAll(async () => {
  plane = await startControlPlane({ clusters: ['folly'], crds: false });
  folly = plane.cluster('folly');
  await installCrds(folly.request, [openCrd({ group: KUSTOMIZE, kind: 'Kustomization', plural: 'kustomizations' })]);
});
afterEach(() => seen.clusters.stop());
afterAll(() => plane?.stop());

describe('credentials', () => {
  it('takes a CA and a client certificate from relative paths, and notices their renewal', async () => {
    const put = ({ cert, key }: Certificate) => [save('my certs/tls.crt', cert), save('my certs/tls.key', key)];
    put(admin(YESTERDAY));
    collect({
      cluster: { 'certificate-authority-data': null, 'certificate-authority': 'ca.crt' },
      user: { 'client-certificate': 'my certs/tls.crt', 'client-key': 'my certs/tls.key' },
    });
    await becomes({
      problem: { code: 'credentials-refused', summary: expect.stringContaining('certificate expired') },
    });
    put(admin());
    await connected();
  });

  it("uses a Pod's service account beside a remote cluster, as the token rotates", async () => {
    const token = save('account/token', 'expired');
    save('account/ca.crt', issueCertificate({ commonName: 'unrelated', authority: true }).cert);
    const ca = save('bundle.pem', folly.ca);
    seen = new Collected({
      env: {
        KUBECONFIG: save('empty', ''),
        KUBERNETES_SERVICE_HOST: '127.0.0.1',
        KUBERNETES_SERVICE_PORT: new URL(folly.server).port,
      },
      serviceAccountDir: path.dirname(token),
      inClusterCa: ca,
      remoteCluster: [`name=offsite,server=${folly.server},token-file=${token},ca-file=${ca}`],
    });
    await becomes({ problem: { code: 'credentials-refused' } }, 'in-cluster');
    save('account/token', `${folly.token}\n`);
    await connected('in-cluster');
    await connected('offsite');
  });

  it('runs a plugin again after a 401, and then shares its token among all requests', async () => {
    save('bin/token', 'expired');
    const user = plugin(
      `token=$(cat token); echo "$token $KUBERNETES_EXEC_INFO" >> runs; echo "{\\"status\\":{\\"token\\":\\"$token\\"}}"`,
    );
    collect({ user, options: { env: { PATH: process.env.PATH } } });
    await becomes({ problem: { code: 'credentials-refused' } });
    save('bin/token', folly.token);
    await connected();
    const runs = readFileSync(path.join(plane.dir, 'bin/runs'), 'utf8').split('\n');
    expect(runs.filter((run) => run.startsWith(folly.token))).toEqual([expect.stringContaining(folly.server)]);
  });

  it('takes a client certificate from a plugin, and asks again when that is about to expire', async () => {
    const { cert, key } = admin();
    const status = { clientCertificateData: cert, clientKeyData: key, expirationTimestamp: new Date().toISOString() };
    save('bin/credential', JSON.stringify({ status }));
    const runs = save('bin/certificate-runs', '');
    collect({ user: plugin('echo >> certificate-runs; cat credential'), options: { env: { PATH: process.env.PATH } } });
    await connected();
    await expect.poll(() => readFileSync(runs).length, { timeout: 60_000 }).toBeGreaterThan(1);
  });

  it('impersonates as the kubeconfig says', async () => {
    collect({ user: { token: folly.token, as: 'stranger', 'as-groups': ['guests'] } });
    await becomes({ problem: { code: 'forbidden' } });
  });
});

describe('the way to the server', () => {
  it('checks the certificate against tls-server-name', async () => {
    collect({ cluster: { server: folly.server.replace('127.0.0.1', 'api.test'), 'tls-server-name': 'localhost' } });
    await connected();
    expect(seen.states.get('folly')?.warnings).toEqual([]);
  });

  it('trusts an intermediate authority without its root', async () => {
    const issuer = intermediate();
    collect({ cluster: { server: await serverSignedBy(issuer), 'certificate-authority-data': btoa(issuer.cert) } });
    await becomes({ problem: { code: 'flux-not-installed' } });
  });

  it.each(['proxy-url', 'HTTPS_PROXY'])('goes through the HTTP proxy in %s', async (setting) => {
    const asked = new Set<string>();
    const proxy = http.createServer().on('connect', (request, socket: net.Socket) => {
      asked.add(`${request.url} ${request.headers['proxy-authorization']}`);
      tunnel(socket).write('HTTP/1.1 200 OK\r\n\r\n');
    });
    const url = `http://me:${SECRET}@${await listen(proxy)}`;
    const cluster = { server: 'https://behind.test:6443', 'tls-server-name': 'localhost' };
    collect(
      setting === 'proxy-url'
        ? { cluster: { ...cluster, [setting]: url } }
        : { cluster, options: { env: { [setting]: url } } },
    );
    await connected();
    expect([...asked]).toEqual([`behind.test:6443 Basic ${btoa(`me:${SECRET}`)}`]);
  });

  it('goes through a SOCKS proxy', async () => {
    const proxy = net.createServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.from([5, 0]));
      await once(socket, 'data');
      tunnel(socket).write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    });
    const url = `socks5://${await listen(proxy)}`;
    collect({ cluster: { server: 'https://behind.test', 'tls-server-name': 'localhost', 'proxy-url': url } });
    await connected();
  });
});

describe('a connection problem', () => {
  const page = () => http.createServer((request, response) => response.end(`<p>${request.headers.authorization}`));
  const at = (server: string): Variation => ({ cluster: { server }, user: { token: SECRET } });
  const impatient = { timings: { ...QUICK_TIMINGS, heartbeatTimeoutMs: 100 }, pluginTimeoutMs: 200 };

  it.each<[string, string, () => Variation | Promise<Variation>]>([
    ['host-not-found', 'ENOTFOUND gone.test', () => at(`https://me:${SECRET}@gone.test`)],
    ['connection-refused', 'ECONNREFUSED', async () => at(`https://127.0.0.1:${await freePort()}`)],
    [
      'connection-refused',
      'through http://127',
      async () => ({ cluster: { 'proxy-url': `http://me:${SECRET}@127.0.0.1:${await freePort()}` } }),
    ],
    [
      'timeout',
      'no answer',
      async () => ({ ...at(`https://${await listen(net.createServer())}`), options: impatient }),
    ],
    ['certificate-untrusted', 'self-signed', async () => at(await serverSignedBy(undefined))],
    ['certificate-untrusted', 'issuer certificate', async () => at(await serverSignedBy(intermediate()))],
    ['certificate-expired', 'expired', async () => at(await serverSignedBy(plane.authority, YESTERDAY))],
    ['certificate-name-mismatch', 'api.test', () => at(folly.server.replace('127.0.0.1', 'api.test'))],
    ['tls-failed', 'wrong version number', async () => at(`https://${await listen(page())}`)],
    ['not-kubernetes', 'not a JSON object', async () => at(`http://${await listen(page())}`)],
    ['credentials-refused', '401', () => at(folly.server)],
    ['credentials-refused', 'certificate expired', () => ({ user: inline(admin(YESTERDAY)) })],
    ['forbidden', 'system:anonymous', () => ({ user: {} })],
    ['credential-file-unreadable', 'no such file', () => ({ user: { tokenFile: 'absent' } })],
    ['context-invalid', 'has no server', () => at('')],
    ['context-invalid', 'key cannot be used', () => ({ user: inline({ ...admin(), key: SECRET }) })],
    ['plugin-missing', 'no-such-plugin is not installed', () => ({ user: { exec: { command: 'no-such-plugin' } } })],
    ['plugin-failed', 'status 3', () => ({ user: plugin(`echo ${SECRET}; echo ${SECRET} >&2; exit 3`) })],
    ['plugin-failed', 'other than JSON', () => ({ user: plugin(`echo ${SECRET}`) })],
    ['plugin-failed', 'no answer within', () => ({ user: plugin('sleep 100'), options: impatient })],
  ])('is named %s (%s), with context, server and file, and no credential', async (code, cause, variation) => {
    collect(await variation());
    await becomes({ state: 'unreachable', problem: { code, summary: expect.stringContaining(cause) } });
    const cluster = seen.states.get('folly');
    for (const fact of ['"folly"', cluster?.server, plane.dir]) expect(cluster?.problem?.summary).toContain(fact);
    expect(JSON.stringify(cluster)).not.toContain(SECRET);
  });

  it('delays no other cluster', async () => {
    const hung = contextFor({ ...folly, server: `https://${await listen(net.createServer())}` });
    const file = writeKubeconfig(path.join(plane.dir, 'config'), { hung, folly: contextFor(folly) });
    seen = new Collected({ kubeconfig: [file], timings: { ...QUICK_TIMINGS, heartbeatTimeoutMs: 600_000 } });
    await connected();
    expect(seen.states.get('hung')?.state).toBe('connecting');
  });
});
