/** The real flux and helm programs, as a second opinion on the stand-in. */
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { stringify } from 'yaml';
import { conditionOf } from '../../lib/demo/controllers/flux-api';
import { configMap, helmRelease, kustomization, manifest, ociRepository } from '../../lib/demo/world/manifests';
import type { FluxCluster } from '../lab/flux-cluster';
import { type Lab, startLab } from '../lab/lab';

const repository = mkdtempSync(path.join(tmpdir(), 'headway-git-'));
const git = (...args: string[]): string =>
  execFileSync(
    'git',
    [
      '-C',
      repository,
      '-c',
      'user.name=dev',
      '-c',
      'user.email=dev@example.com',
      '-c',
      'commit.gpgsign=false',
      ...args,
    ],
    { encoding: 'utf8' },
  ).trim();

function commit(subject: string): string {
  git('commit', '--allow-empty', '-m', subject);
  return git('rev-parse', 'HEAD');
}

let lab: Lab;
let folly: FluxCluster;
let first: string;

beforeAll(async () => {
  git('init', '--initial-branch=main');
  first = commit('Begin');
  lab = await startLab({ clusters: ['folly'], git: repository });
  folly = lab.cluster('folly');
});

afterAll(async () => {
  await lab?.stop();
  rmSync(repository, { recursive: true });
});

/** The rows of `flux get`, as their cells. */
async function rows(...args: string[]): Promise<string[][]> {
  const { stdout } = await folly.flux('get', ...args, '--no-header');
  return stdout
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => line.trim().split(/\s*\t/));
}

it('shows the starter fleet as ready in flux get', async () => {
  const revision = `refs/heads/main@sha1:${first.slice(0, 8)}`;
  const all = await rows('all', '-A');
  expect(all).toHaveLength(9);
  expect(all.filter(([, , , suspended, ready]) => suspended !== 'False' || ready !== 'True')).toEqual([]);
  expect(all).toContainEqual([
    'flux-system',
    'kustomization/apps',
    revision,
    'False',
    'True',
    `Applied revision: ${revision}`,
  ]);
});

it('applies the old commit on a plain reconcile, and the new one with its source', async () => {
  const second = commit('Merge a change');
  const plain = await folly.flux('reconcile', 'kustomization', 'config');
  expect(plain).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`applied revision refs/heads/main@sha1:${first}`),
  });
  const withSource = await folly.flux('reconcile', 'kustomization', 'apps', '--with-source');
  expect(withSource.stderr).toContain(`fetched revision refs/heads/main@sha1:${second}`);
  expect(withSource).toMatchObject({
    code: 0,
    stderr: expect.stringContaining(`applied revision refs/heads/main@sha1:${second}`),
  });
});

it('upgrades a release to a new chart through its source, in a way that helm can read', async () => {
  lab.world.registry.publishChart('podinfo', '6.1.0');
  const result = await folly.flux('reconcile', 'helmrelease', 'podinfo', '-n', 'apps', '--with-source');
  expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining('applied revision 6.1.0') });
  const history = await folly.helm('history', 'podinfo', '-n', 'apps', '-o', 'json');
  expect(JSON.parse(history.stdout)).toMatchObject([
    { revision: 1, status: 'superseded', chart: 'podinfo-6.0.0' },
    { revision: 2, status: 'deployed', chart: 'podinfo-6.1.0' },
  ]);
});

it('lets flux reset a release whose retries are spent', async () => {
  const name = 'HelmRelease/monitoring/prometheus';
  expect(conditionOf(await folly.break(name, { reason: 'UpgradeFailed', message: 'no room' }), 'Stalled')?.reason).toBe(
    'RetriesExceeded',
  );
  lab.world.fix({ cluster: 'folly', kind: 'HelmRelease', namespace: 'monitoring', name: 'prometheus' });
  expect((await folly.flux('reconcile', 'helmrelease', 'prometheus', '-n', 'monitoring', '--reset')).code).toBe(0);
  expect(conditionOf(await folly.get(name), 'Ready')?.reason).toBe('UpgradeSucceeded');
});

it('lets flux suspend and resume', async () => {
  await folly.flux('suspend', 'kustomization', 'apps');
  expect(await folly.flux('reconcile', 'kustomization', 'apps')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('resource is suspended'),
  });
  expect((await folly.flux('resume', 'kustomization', 'apps')).stderr).toContain('applied revision');
});

it("fails on the API server's own refusal, from the commit that brings it", async () => {
  const from = commit('Add a widget');
  lab.world.build('Kustomization/apps', [manifest('example.com/v1', 'Widget', 'apps/main')], { from });
  expect(conditionOf(await folly.reconcile('Kustomization/apps'), 'Ready')?.status).toBe('True');
  await folly.reconcile('GitRepository/infra');
  await lab.quiet();
  const [[, , , ready, message] = []] = await rows('kustomization', 'apps');
  expect([ready, message]).toEqual([
    'False',
    'Widget/apps/main dry-run failed: no matches for kind "Widget" in version "example.com/v1"',
  ]);
});

it('loads a folder, and gives labelled objects to their Kustomization', async () => {
  const labels = {
    'kustomize.toolkit.fluxcd.io/name': 'loaded',
    'kustomize.toolkit.fluxcd.io/namespace': 'flux-system',
  };
  const chartRef = { kind: 'OCIRepository', name: 'web' };
  const owned = [ociRepository('team/web', { ref: { tag: '2.0.0' } }), helmRelease('team/web', { chartRef })].map(
    (object) => ({ ...object, metadata: { ...object.metadata, labels } }),
  );
  const folder = mkdtempSync(path.join(lab.dir, 'manifests-'));
  writeFileSync(
    path.join(folder, 'folly.yaml'),
    [kustomization('loaded'), ...owned].map((each) => stringify(each)).join('---\n'),
  );
  writeFileSync(path.join(folder, 'offsite.yaml'), stringify(configMap('default/elsewhere')));
  await lab.load(folder);
  expect((await folly.flux('tree', 'kustomization', 'loaded')).stdout).toMatch(
    /HelmRelease\/team\/web\n.*Service\/team\/web/s,
  );
  expect((await rows('helmreleases', '-n', 'team'))[0]?.slice(0, 4)).toEqual([
    'web',
    expect.stringMatching(/^2\.0\.0\+\w{12}$/),
    'False',
    'True',
  ]);
  expect(await folly.find('ConfigMap/default/elsewhere')).toBeNull();
  expect(folly.errors).toEqual([]);
});
