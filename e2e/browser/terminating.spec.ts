import { expectWellMade, open } from './support/checks';
import { expect, test } from './support/test';

test('a held Namespace, a renamed Service and a removal are each explained', async ({ page, demo }) => {
  const served = await demo('live');
  await served.waitFor('leftovers', ({ total }) => total > 0);
  await open(page, `${served.url}/terminating?object=folly/Namespace//preview`);

  const chain = page.getByRole('article', { name: 'Namespace preview on folly' });
  await expect(chain).toHaveAttribute('aria-current', 'true');
  await expect(chain.getByRole('heading')).toHaveText('A cloud load balancer holds a deletion');
  const blocker = chain.getByRole('listitem').filter({ hasText: 'Blocker' });
  await expect(blocker).toContainText('Service preview/gateway');
  const patch = chain.getByText('/metadata/uid');
  await expect(patch).toBeHidden();
  await blocker.getByText('service.kubernetes.io/load-balancer-cleanup', { exact: true }).click();
  await expect(blocker.getByText('keep costing money')).toBeVisible();
  await blocker.getByText('Last resort').click();
  await expect(patch).toBeVisible();
  await expect(chain.getByRole('button').and(page.locator(':not([aria-label="Copy command"])'))).toHaveCount(0);

  await expect(page.getByRole('region', { name: 'Left behind' }).getByText('will not remove it')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Prune off' })).toContainText('flux-system/edge on offsite');
  await expectWellMade(page);

  await page.getByRole('link', { name: 'Preview a removal' }).click();
  await page.getByLabel('Add a Kustomization or release').fill('monitoring folly Kustomization');
  await page.getByRole('button', { name: 'Kustomization flux-system/monitoring on folly' }).click();
  await expect(page).toHaveURL(/target=folly.*monitoring/);
  await expect(page.getByRole('region', { name: 'Still depends on it' })).toContainText('flux-system/apps');
  await expect(page.getByRole('region', { name: 'Holds data' })).toContainText('Namespace monitoring');
  await expect(page.getByRole('region', { name: 'Safe order' })).toContainText(
    /Wave 1.*prometheus.*flux-system\/monitoring/,
  );
  await expectWellMade(page);
});

test('an empty page claims only what was checked', async ({ page, demo }) => {
  const served = await demo('dns-gone');
  await served.waitFor('terminating', ({ coverage }) => coverage[0].sweptAt && coverage[1].problem, 90_000);
  await open(page, `${served.url}/terminating`);
  await expect(page.getByText('Nothing found in what could be checked')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Coverage' })).toContainText('Not being checked');
  await page.getByLabel('Cluster', { exact: true }).selectOption('folly');
  await expect(page.getByText('Nothing is Terminating or left behind')).toBeVisible();
});
