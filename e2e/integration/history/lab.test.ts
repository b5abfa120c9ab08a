import { cpSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type HistoryItem, HistoryList } from '../../../lib/api/history';
import { type Lab, startLab } from '../../lab/lab';
import { runHeadway, scratchDir, serveInProcess, spawnHeadway } from '../../support/headway';

let lab: Lab;
beforeAll(async () => {
  lab = await startLab({ clusters: ['folly'], controllerManager: false });
});
afterAll(() => lab.stop());

const APPS = 'kind=Kustomization&name=apps';
const settled = (items: HistoryItem[]) =>
  items.filter(({ status }) => status !== 'reconciling').map(({ status }) => status);

it('keeps an episode through kill -9, a backup and a restart', async () => {
  const [folly, dataDir] = [lab.cluster('folly'), scratchDir()];
  const args = ['--kubeconfig', lab.kubeconfig, '--data-dir', dataDir];
  const first = await spawnHeadway(args);
  await first.waitFor(`history?${APPS}`, ({ total }) => total === 1);

  await folly.reconcile('Kustomization/apps');
  await first.waitFor(`history?${APPS}`, ({ items, total }) => total === 1 && items[0].count > 1);
  await folly.break('Kustomization/apps', {
    reason: 'BuildFailed',
    message: '=cannot fetch https://me:hunter2@example.com/base',
  });
  const {
    items: [failure],
  } = await first.waitFor(`history?${APPS}`, ({ items }) => items[0].status === 'failed');
  await first.waitFor(`history?${APPS}&type=warning`, ({ items }) => items[0]?.reason === 'BuildFailed');
  await first.waitFor('history?type=incident', ({ total }) => total === 1);

  const copy = path.join(scratchDir(), 'copy.db');
  const [second, backup] = await Promise.all([
    runHeadway([...args, '--port', '0']),
    runHeadway(['backup', copy, '--data-dir', dataDir]),
  ]);
  expect(second).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^headway: Another Headway is using [^\n]*\n$/),
  });
  expect(backup).toMatchObject({ code: 0, stderr: '' });
  const before = HistoryList.parse(await first.get('history?type=change,warning,incident'));
  await first.stop('SIGKILL');

  await folly.mend('Kustomization/apps');
  await folly.reconcile('Kustomization/apps');
  await folly.ready('Kustomization/apps');
  const again = await serveInProcess({ kubeconfig: [lab.kubeconfig], dataDir });
  try {
    const { items, gaps } = await again.waitFor(
      `history?${APPS}`,
      ({ items, gaps }) => items[0].status === 'ready' && gaps[0]?.to,
    );
    expect(settled(items)).toEqual(['ready', 'failed', 'ready']);
    expect(gaps).toEqual([{ cluster: 'folly', cause: 'headway-away', from: items[0].gapFrom, to: items[0].at }]);
    await again.waitFor('history?status=closed', ({ total }) => total === 1);
    expect((await again.get('history?type=change,warning,incident')).total).toBe(before.total + 2);

    const then = await again.get(`resources/folly/Kustomization/flux-system/apps?at=${failure.at}`);
    expect(then).toMatchObject({ status: 'failed', reason: 'BuildFailed', stale: false });
    const csv = await (await again.request('history/export?format=csv&type=change,warning')).text();
    expect(csv).toContain(`"'=cannot fetch https://example.com/base"`);
    expect(csv).not.toContain('hunter2');
    expect(await again.get('history/export')).toEqual(await again.get('history'));
    for (const [query, name] of [
      ['cursor=x', 'cursor'],
      ['from=yesterday', 'from'],
      ['from=2030-01-02T00:00:00Z&to=2030-01-01T00:00:00Z', 'from'],
    ]) {
      expect(await (await again.request(`history?${query}`)).json()).toMatchObject({
        status: 400,
        detail: expect.stringContaining(`"${name}"`),
      });
    }
  } finally {
    await again.stop();
  }

  const restoredDir = scratchDir();
  cpSync(copy, path.join(restoredDir, 'headway.db'));
  await lab.plane.cluster('folly').kill();
  const restored = await serveInProcess({ kubeconfig: [lab.kubeconfig], dataDir: restoredDir });
  try {
    await restored.synced();
    expect(settled((await restored.get(`history?${APPS}`)).items)).toEqual(['failed', 'ready']);
    expect((await restored.get(`resources?kind=Kustomization&status=failed`)).items).toMatchObject([
      { name: 'apps', stale: true },
    ]);
  } finally {
    await restored.stop();
  }
});
