import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, copyFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { ROOT, VERSION } from '../../lib/cli/package-info';
import { startDemo } from '../../lib/demo/demo';
import { until } from '../lab/until';
import { apiClient, scratchDir } from '../support/headway';

const NOBODY = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : {};
const scratch = scratchDir();
const folder = (name: string, mode = 0o755) => {
  mkdirSync(join(scratch, name));
  chmodSync(join(scratch, name), mode);
  return join(scratch, name);
};

/** As from a user's shell, without what `npm test` has put in the environment. */
const shell = (script: string, cwd: string) => {
  const own = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|npm_config_(local_|global_)?prefix$|INIT_CWD$|NODE_ENV$)/.test(name),
  );
  return promisify(execFile)('sh', ['-ec', script], { cwd, env: Object.fromEntries(own), maxBuffer: 2 ** 26 });
};

let demo: Awaited<ReturnType<typeof startDemo>>;
let node: string;

beforeAll(async () => {
  chmodSync(scratch, 0o755);
  // Node may be in root's home, which nobody else can enter.
  node = folder('node');
  copyFileSync(process.execPath, join(node, 'node'));
  demo = await startDemo({ dir: scratchDir(), scenario: 'missing-crd' });
  copyFileSync(demo.kubeconfig, join(scratch, 'kubeconfig'));
  chmodSync(join(scratch, 'kubeconfig'), 0o644);
});
afterAll(async () => {
  await demo?.stop();
  await shell('chmod -R u+w .', scratch);
});

/** Runs `headway` and `headway demo` from a read-only install, as a user other than root. */
async function expectToRun(prefix: string) {
  await shell('chmod -R a+rX,a-w .', prefix);
  const home = join(prefix, '..', 'home');
  mkdirSync(home);
  chmodSync(home, 0o777);
  const options = { ...NOBODY, cwd: home, env: { PATH: `${prefix}/bin:${node}:/usr/bin:/bin`, HOME: home } };
  expect((await promisify(execFile)('headway', ['--version'], options)).stdout).toBe(`${VERSION}\n`);

  for (const args of [
    ['--kubeconfig', join(scratch, 'kubeconfig')],
    ['demo', '--scenario=missing-crd'],
  ]) {
    const child = spawn('headway', [...args, '--port=0'], options);
    onTestFinished(() => void child.kill('SIGKILL'));
    let output = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
    const api = apiClient(
      await until(
        () => /is at (http:\S+)/.exec(output)?.[1],
        () => `the server: ${output}`,
        90_000,
      ),
    );
    await api.waitFor('incidents', ({ total }) => total > 0);
    await api.waitFor('history', ({ total }) => total > 0);

    const page = await (await api.request('/')).text();
    expect(page).toContain('ScrapeConfig');
    const assets = Array.from(
      page.matchAll(/<(?:script|link|img)\b[^>]*\b(?:src|href)="(?!data:)([^"]+)"/g),
      ([, url]) => url,
    );
    expect(assets.length).toBeGreaterThan(0);
    expect(assets.filter((url) => !/^\/[^/]/.test(url))).toEqual([]);
    for (const path of [...assets, '/resources', '/graph', '/history', '/metrics', 'openapi.json'])
      expect((await api.request(path)).status, path).toBe(200);

    child.kill('SIGTERM');
    expect(await once(child, 'close')).toEqual([0, null]);
    expect(output).not.toMatch(/EACCES|EROFS|Error/);
  }
}

test("from `npm pack`, by the steps of the Dockerfile's build stage", async () => {
  const place = folder('packed');
  const [stage] = readFileSync(join(ROOT, 'Dockerfile'), 'utf8')
    .split(/^FROM .*$/m)
    .slice(1);
  const steps = Array.from(stage.matchAll(/^RUN (.+)$/gm), ([, step]) => step);
  for (const step of steps) await shell(step.replace(/ \/(tmp|opt)\b/g, ` ${place}`), ROOT);

  const installed = join(place, 'headway/lib/node_modules/flux-headway');
  expect(['lib', 'app', 'e2e', '.next/cache'].filter((name) => existsSync(join(installed, name)))).toEqual([]);
  await expectToRun(join(place, 'headway'));
});

test('from a git URL, at the last commit', async () => {
  const place = folder('cloned');
  await shell(`npm install --global --install-links --prefix prefix 'git+${pathToFileURL(ROOT)}'`, place);
  await expectToRun(join(place, 'prefix'));
});
