import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { GitRepo } from '../../e2e/support/git-repo';
import { objectOf, testFleet } from '../fleet/test-fleet';
import { filesAt } from '../git/commit-files';
import { gitIn } from '../git/run-git';
import { HttpError } from '../http/errors';
import type { Reader } from './cluster-reader';
import { VariableReader } from './unset-variables';

const repo = new GitRepo(mkdtempSync(path.join(tmpdir(), 'headway-test-')));
const sha = repo.commit('Begin', {
  'apps/a.yaml': stringify({ kind: 'Service', metadata: { name: 'web' }, spec: { host: `\${HOST}.\${ZONE}` } }),
  'apps/ignored.yaml': stringify({ kind: 'Service', metadata: { name: 'other' }, spec: { host: `\${IGNORED}` } }),
  'config/a.yaml': stringify({ kind: 'Secret', metadata: { name: 'in-git' }, stringData: { HOST: 'ENC[…]' } }),
});
afterAll(() => rmSync(repo.dir, { recursive: true }));

const secret = (name: string) => ({ substituteFrom: [{ kind: 'Secret', name }] });
const ZONE = { substitute: { ZONE: 'north' } };

test.each([
  ['a Secret in git defines the rest', { ...ZONE, ...secret('in-git') }, null, [], 0],
  ['a Secret in git does not, and may not be read', secret('in-git'), null, ['ZONE'], 1],
  ['the live Secret has more keys than git', secret('in-git'), { ZONE: 'bm9ydGg=' }, [], 1],
  ['a Secret is not in git, and may not be read', { ...ZONE, ...secret('other') }, null, undefined, 1],
  ['no variable is defined, so that Flux substitutes nothing', {}, null, [], 0],
  ['no variable is defined, and Flux substitutes always', { substituteStrategy: 'Always' }, null, ['HOST', 'ZONE'], 0],
])('%s', async (_, postBuild, data, unset, reads) => {
  const specs = { apps: { path: './apps', postBuild }, config: { path: './config' } };
  const listing = (id: string) => ({ status: { inventory: { entries: [{ id }] } } });
  const apps = objectOf('Kustomization', 'apps', listing('shop_web__Service'));
  const { fleet, put } = testFleet();
  put(apps, objectOf('Kustomization', 'config', listing('flux-system_in-git__Secret')));
  let secretsRead = 0;
  const reader = {
    cluster: 'folly',
    fluxObject: async ({ name }) => ({ spec: specs[name] }),
    async get() {
      secretsRead++;
      if (!data) throw new HttpError(403, 'permission-missing', 'No.');
      return { data };
    },
  } as unknown as Reader;
  const files = () => filesAt(gitIn(repo.dir, new AbortController().signal), sha);
  const found = await new VariableReader(reader, fleet.view, files).unsetIn(apps);
  expect([found, secretsRead]).toEqual([unset?.map((name) => ({ name, file: 'apps/a.yaml' })), reads]);
});
