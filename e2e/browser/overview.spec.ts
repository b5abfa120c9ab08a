import type { Locator, Page } from '@playwright/test';
import { expectNoSidewaysScroll, expectWellMade, LAPTOP, open, PHONE } from './support/checks';
import { expect, test } from './support/test';

/** Each remedy is a button that runs it, or words behind "How to fix". */
const SCENARIOS: { scenario: string; cause: RegExp; button?: RegExp; remedy?: RegExp }[] = [
  { scenario: 'not-fetched', cause: /fetch|poll/i, button: /Reconcile|Fetch/ },
  { scenario: 'missing-crd', cause: /ScrapeConfig/, remedy: /CRD/ },
  { scenario: 'deleted-dependency', cause: /secrets does not exist/, remedy: /dependsOn/ },
  { scenario: 'image-pull', cause: /pull/i, remedy: /image/i },
  {
    scenario: 'crash-loop',
    cause: /photos cannot finish its rollout.*keeps crashing/,
    remedy: /logs photos-.*--previous/,
  },
  { scenario: 'flux-applier', cause: /flux-applier/, remedy: /RoleBinding|bind|grant/i },
  { scenario: 'namespace-held', cause: /load balancer.*Namespace preview/, remedy: /kubectl --context folly/ },
  { scenario: 'renamed-service', cause: /Service edge\/cache/, remedy: /kubectl --context offsite .*delete/ },
  { scenario: 'cleanup-hang', cause: /reports cannot be uninstalled.*already gone/, remedy: /--context folly/ },
  { scenario: 'dns-gone', cause: /does not resolve/, remedy: /delete-context -- offsite/ },
  { scenario: 'forgotten-suspend', cause: /backups is suspended/, button: /Resume/ },
];

/** Wholly on screen without scrolling, and not under a phone's bottom bar. */
async function expectOnFirstScreen(page: Page, target: Locator) {
  await expect(target).toBeInViewport({ ratio: 1 });
  const bottom = await target.evaluate((element) => element.getBoundingClientRect().bottom + window.scrollY);
  expect(bottom).toBeLessThan((page.viewportSize()?.height ?? 0) - 60);
}

for (const { scenario, cause, button, remedy } of SCENARIOS) {
  test(`${scenario}: the cause is on the first screen, and the remedy a click away`, async ({ page, demo }) => {
    await open(page, (await demo(scenario)).url);
    const row = page.locator('main [data-row]').first();
    const headline = row.getByRole('heading');
    const control = row.getByRole('button', { name: button ?? 'How to fix' });
    await expect(headline).toContainText(cause);
    for (const size of [LAPTOP, PHONE]) {
      await page.setViewportSize(size);
      await expectOnFirstScreen(page, headline);
      await expectOnFirstScreen(page, control);
    }
    await control.click();
    if (remedy) await expect(row).toContainText(remedy);
    else await page.getByRole('dialog').getByRole('button', { name: button }).click();
    if (button) await expect(page).toHaveTitle(/Healthy/);
    await expectNoSidewaysScroll(page);
  });
}

test('when all is well, it says so in one line', async ({ page, demo }) => {
  await open(page, (await demo('calm')).url);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(/^main@\w{7} is running on folly and offsite\.$/);
  await expect(page.getByRole('heading', { level: 3 })).toHaveCount(0);
  await expect(page.getByRole('banner').getByText('Demo')).toBeVisible();
  await expectWellMade(page);
});

test('without a kubeconfig, it says what to do and offers the demo', async ({ page, serve }) => {
  await open(page, (await serve([])).url);
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('No kubeconfig was found');
  await expect(page.getByText('headway demo', { exact: true })).toBeVisible();
  await expect(page).not.toHaveTitle(/Healthy/);
});
