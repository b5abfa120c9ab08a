import { startLab } from '../lab/lab';
import { expectWellMade, open } from './support/checks';
import { expect, test } from './support/test';

test('a Kustomization breaks, falls behind, is reconciled after the fix, and is in history after a restart', async ({
  page,
  lab,
  serve,
}) => {
  const offsite = lab.cluster('offsite');
  const apps = { cluster: 'offsite', kind: 'Kustomization', name: 'apps' };
  const first = await serve(['--kubeconfig', lab.kubeconfig]);
  await open(page, `${first.url}/resources/offsite/Kustomization/flux-system/apps`);
  const main = page.getByRole('main');

  const message = 'kustomize build failed: accumulating resources: open missing.yaml: no such file or directory';
  lab.world.fail(apps, { reason: 'BuildFailed', message }, { from: lab.world.commit('Break apps') });
  await offsite.reconcile('GitRepository/infra');
  await expect(main.getByText('Failed', { exact: true }).first()).toBeVisible();
  await expect(main.getByText(message).first()).toBeVisible();
  await expect(main.getByText(/behind/i).first()).toBeVisible();

  const fix = lab.world.commit('Mend apps');
  lab.world.fix(apps, { from: fix });
  await main.getByRole('button', { name: 'Reconcile' }).first().click();
  const dialog = page.getByRole('dialog', { name: 'Reconcile apps on offsite' });
  await dialog.getByRole('button', { name: 'Reconcile on offsite' }).click();
  await expect(dialog.getByRole('status')).toHaveText(`Applied main@${fix.slice(0, 7)}.`);
  await dialog.getByRole('button', { name: 'Done' }).click();
  await expect(main.getByText(fix.slice(0, 7)).first()).toBeVisible();
  await expect(main.locator('header').getByText('Ready', { exact: true })).toBeVisible();

  await first.waitFor('history?cluster=offsite&name=apps', ({ items }) => items[0].revision?.includes(fix));
  await page.goto('about:blank');
  await first.stop('SIGKILL');
  const second = await serve(['--kubeconfig', lab.kubeconfig, '--data-dir', first.dataDir]);
  await open(page, `${second.url}/history?cluster=offsite`);
  await expect(main.getByRole('button', { name: /apps recovered on offsite/ })).toBeVisible();
  await main.getByRole('button', { name: /apps failed on offsite/ }).click();
  await expect(main.getByText(message)).toBeVisible();
  await lab.cluster('folly').reconcile('GitRepository/infra');
  await lab.quiet();
});

test('a rollout is previewed, runs on a page of its own, and leaves the overview calm', async ({ page, demo }) => {
  const { url } = await demo('not-fetched');
  await open(page, `${url}/actions`);
  await page.getByRole('button', { name: 'Roll out' }).click();
  await page.getByRole('button', { name: 'Move offsite earlier' }).click();
  await expect(page.getByRole('dialog', { name: /to offsite, then folly$/ })).toBeVisible();
  await expectWellMade(page);

  await page.getByRole('button', { name: 'Roll out on offsite and folly' }).dblclick();
  await expect(page).toHaveURL(/\/actions\/[\w-]+$/);
  await expect(page.getByRole('main').getByRole('status')).toContainText('is applied and ready on offsite and folly', {
    timeout: 60_000,
  });
  await expectWellMade(page);
  await open(page, `${url}/actions`);
  await expect(page.getByRole('main').getByRole('listitem')).toHaveCount(1);
  await open(page, url);
  await expect(page.getByRole('heading', { level: 1 })).toContainText('is running on folly and offsite');
});

test('a rollout that was stopped is continued from its page', async ({ page, serve }) => {
  const lab = await startLab();
  try {
    const served = await serve(['--kubeconfig', lab.kubeconfig]);
    const { standIn } = lab.cluster('offsite');
    await standIn.stop();
    lab.world.commit('Raise the replicas');
    const { id } = (await served.post('actions', { action: 'rollout', clusters: ['folly', 'offsite'] })).body;
    await open(page, `${served.url}/actions/${id}`);
    const main = page.getByRole('main');
    await expect(page.getByRole('list', { name: 'Steps on offsite' })).toContainText('has not answered');
    await main.getByRole('button', { name: 'Stop' }).click();
    await expect(main.getByRole('button', { name: 'Continue' })).toBeVisible();
    await expectWellMade(page);

    await standIn.start();
    await main.getByRole('button', { name: 'Continue' }).click();
    await page.getByRole('dialog').getByRole('button', { name: 'Roll out on offsite' }).click();
    await expect(main.getByRole('status')).toContainText('is applied and ready on offsite', { timeout: 60_000 });
  } finally {
    await page.goto('about:blank');
    await lab.stop();
  }
});
