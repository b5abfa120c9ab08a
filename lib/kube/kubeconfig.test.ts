import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { serverOf } from './context';
import { type ContextSources, kubeconfigFiles, loadContexts, selectContexts } from './context-sources';

const dir = mkdtempSync(path.join(tmpdir(), 'headway kubeconfig '));
afterAll(() => rmSync(dir, { recursive: true }));

function save(name: string, content: string | Buffer): string {
  const file = path.join(dir, name);
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
  return file;
}

const CLEAN = `apiVersion: v1
kind: Config
clusters:
  - name: folly
    cluster:
      server: https://folly.example:6443
      certificate-authority: certs/ca.crt
users:
  - name: oncall
    user:
      token: s3cret-token
contexts:
  - name: folly
    context:
      cluster: folly
      user: oncall
      namespace: apps
`;

const NOWHERE = { KUBECONFIG: path.join(dir, 'absent') };
const load = (content: string | Buffer) => loadContexts({ kubeconfig: [save('config', content)], env: {} });

describe('a kubeconfig as people save it', () => {
  it.each<[string, string | Buffer]>([
    ['clean', CLEAN],
    ['with a byte order mark', `\ufeff${CLEAN}`],
    ['with CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['as UTF-16 from PowerShell', Buffer.from(`\ufeff${CLEAN.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['as JSON with tabs', JSON.stringify(parse(CLEAN), null, '\t')],
    ['with comments and document markers', `# mine\n---\n${CLEAN.replace('users:', 'users: # all')}---\n`],
    ['with anchors', `x-base: &base {user: oncall}\n${CLEAN.replace('      user: oncall', '      <<: *base')}`],
    ['with empty sections', `${CLEAN}preferences:\nextensions: []\ncurrent-context: ""\n`],
  ])('is read the same %s', (_form, content) => {
    expect(load(content)).toEqual([
      {
        name: 'folly',
        file: path.join(dir, 'config'),
        userFile: path.join(dir, 'config'),
        namespace: 'apps',
        cluster: { server: 'https://folly.example:6443', 'certificate-authority': path.join(dir, 'certs/ca.crt') },
        user: { token: 's3cret-token' },
        defect: null,
      },
    ]);
  });

  it.each(['', '# nothing\n', 'clusters: null\ncontexts: []\nusers:\n'])('has no context when it is %j', (content) => {
    expect(load(content)).toEqual([]);
  });

  it.each([
    [CLEAN.replace('server:', 'sever:'), ':6: unknown key "sever"; did you mean "server"?'],
    [CLEAN.replace('token:', 'token-file:'), ':11: unknown key "token-file"; did you mean "tokenFile"?'],
    [CLEAN.replace('s3cret-token', '0123'), ':11: users.0.user.token: expected string, received number; put it in'],
    [CLEAN.replace('token: s3cret-token', 'token: s3cret-token: x'), ':11: not valid YAML'],
    [CLEAN.replace('- name: oncall\n   ', '-'), ':9: users.0.name: expected string, found none'],
    [`${CLEAN}  - name: folly\n`, ':18: "folly" is in contexts twice'],
    [CLEAN.replace('Config', 'Secret'), ':2: kind: expected Config'],
    ['s3cret-token', ':1: not a kubeconfig'],
  ])('is refused with file, line and cause, and no secret (%#)', (content, message) => {
    expect(() => load(content)).toThrow(path.join(dir, 'config') + message);
    expect(() => load(content)).not.toThrow('s3cret');
  });

  it('expands ~, and resolves a plugin only when it is given as a path', () => {
    const user = (entry: string) => load(CLEAN.replace('token: s3cret-token', entry))[0]?.user;
    expect(user('tokenFile: ~/my token')?.tokenFile).toBe(path.join(homedir(), 'my token'));
    expect(user('exec: {command: ./bin/login}')?.exec?.command).toBe(path.join(dir, 'bin/login'));
    expect(user('exec: {command: aws, env: null}')?.exec?.command).toBe('aws');
  });

  it('keeps a context whose cluster is gone, with the reason', () => {
    const contexts = load(`${CLEAN}  - {name: old, context: {cluster: destroyed, user: oncall}}\n`);
    expect(contexts.map(({ defect }) => defect)).toEqual([null, 'its cluster "destroyed" is not defined']);
  });

  it.each(['https://me:s3cret@folly.example:6443', 'https://folly.example:6443?token=s3cret'])(
    'shows the server %s without its credentials',
    (server) => {
      expect(load(CLEAN.replace('https://folly.example:6443', server)).map(serverOf)).toEqual([
        'https://folly.example:6443',
      ]);
    },
  );
});

describe('a list of files', () => {
  const first = save('a/config', CLEAN);
  const second = save(
    'b/config',
    `${CLEAN.replace('folly.example', 'loser.example')}  - {name: 'arn:aws/x@y', context: {cluster: folly}}\n`,
  );
  const env = { KUBECONFIG: [NOWHERE.KUBECONFIG, first, '', second].join(path.delimiter) };

  it('lets the first definition of a name win, and skips missing files', () => {
    const ca = path.join(dir, 'a/certs/ca.crt');
    expect(loadContexts({ env })).toMatchObject([
      { name: 'folly', file: first, cluster: { server: 'https://folly.example:6443' } },
      { name: 'arn:aws/x@y', file: second, cluster: { 'certificate-authority': ca } },
    ]);
  });

  it('prefers --kubeconfig to KUBECONFIG, and that to the home folder', () => {
    expect(kubeconfigFiles({ kubeconfig: [second], env })).toEqual([second]);
    expect(kubeconfigFiles({ env: {} })).toEqual([path.join(homedir(), '.kube/config')]);
  });

  it('refuses a missing file that was asked for by name', () => {
    expect(() => loadContexts({ kubeconfig: [NOWHERE.KUBECONFIG], env })).toThrow('absent: no such file');
  });

  it('names an unknown context and suggests one', () => {
    expect(selectContexts(loadContexts({ env }), { kubeconfig: [first], context: ['foly'] })).toEqual({
      contexts: [],
      unknown: [`no context "foly" in ${first}; did you mean "folly"?`],
    });
  });

  it('falls back to nothing', () => {
    expect(loadContexts({ env: NOWHERE })).toEqual([]);
  });
});

describe('in a Pod', () => {
  const tokenFile = save('account/token', 'abc');
  save('account/namespace', 'headway\n');
  const pod: ContextSources = {
    serviceAccountDir: path.dirname(tokenFile),
    env: { ...NOWHERE, KUBERNETES_SERVICE_HOST: 'fd00::1', KUBERNETES_SERVICE_PORT: '443' },
  };
  const names = (sources: ContextSources) => loadContexts({ ...pod, ...sources }).map(({ name }) => name);

  it('uses the service account, with another CA if one is given', () => {
    expect(loadContexts({ ...pod, inClusterCa: '/etc/bundle.pem' })).toMatchObject([
      {
        name: 'in-cluster',
        namespace: 'headway',
        cluster: { server: 'https://[fd00::1]:443', 'certificate-authority': '/etc/bundle.pem' },
        user: { tokenFile },
      },
    ]);
  });

  it('adds its own cluster to a kubeconfig only when that is named', () => {
    const kubeconfig = [save('mounted', CLEAN)];
    expect(names({ kubeconfig })).toEqual(['folly']);
    expect(names({ kubeconfig, inClusterName: 'home' })).toEqual(['home', 'folly']);
    expect(() => names({ kubeconfig, inClusterName: 'folly' })).toThrow('two clusters are named "folly"');
    expect(() => names({ env: NOWHERE, inClusterName: 'home' })).toThrow('KUBERNETES_SERVICE_HOST is not set');
  });

  it.each([
    ['name=a,server=https://a.example', '--remote-cluster a needs token-file='],
    ['name=a,server=https://a.example,tokenfile=/t', 'did you mean "token-file"?'],
    ['https://a.example', 'expected KEY=VALUE'],
  ])('refuses the remote cluster %s', (spec, message) => {
    expect(() => names({ remoteCluster: [spec] })).toThrow(message);
  });
});
