import { expectWellMade, open } from './support/checks';
import { expect, test } from './support/test';

test('a merged commit is found, and followed until folly has applied it', async ({ page, demo }) => {
  const served = await demo('not-fetched');
  await served.waitFor('revisions', ({ items }) => items[0].basis === 'git');
  await open(page, `${served.url}/revisions`);
  const line = page.getByRole('list', { name: 'Revisions of main' });
  await expect(line.getByRole('listitem').first()).toContainText(/oauth2-proxy.*Head.*offsite fetched and applied/);
  await expect(line).toContainText(/folly fetched and applied.*1 commit behind.*1 relevant.*polls every 1h/);
  await line.getByText('Missing commits').click();
  await expect(line.getByText('Relevant', { exact: true })).toBeVisible();
  await expect(page.getByRole('table', { name: 'Chart version skew' })).toContainText(/8\.2\.1.*1 behind.*8\.3\.0/);

  const matrix = page.getByRole('table', { name: 'Objects by cluster' });
  await expect(matrix).toContainText('web-service');
  await page.getByRole('button', { name: 'Differences only' }).click();
  await expect(page).toHaveURL(/differences=true/);
  await expect(matrix).not.toContainText('web-service');
  await expectWellMade(page);

  const { commit } = (await served.get('revisions')).items[0].stops[0];
  await page.getByLabel('Where is my commit?').fill(commit.url);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(commit.subject);
  await expect(page.getByText('Not fetched by folly; applied on offsite.')).toBeVisible();
  await expect(page.getByRole('list', { name: 'Objects on folly' })).toContainText(/oauth2-proxy.*Not fetched/);
  await expectWellMade(page);

  const target = { cluster: 'folly', kind: 'GitRepository', namespace: 'flux-system', name: 'infra' };
  await served.post('actions', { action: 'reconcile', target });
  await expect(page.getByText('Applied on folly and offsite.')).toBeVisible({ timeout: 60_000 });
});
