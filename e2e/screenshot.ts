/** `npm run screenshot`: the README's picture, from the demo. */
import { chromium } from '@playwright/test';
import config from '../playwright.config';
import { spawnHeadway } from './support/headway';

const FILE = 'docs/overview.png';

const headway = await spawnHeadway(['demo'], { pages: true });
const browser = await chromium.launch(config.use?.launchOptions);
try {
  // The sweep and the failing Pod's reason arrive after the first lists.
  await headway.waitFor(
    'overview',
    ({ stuck, incidents }) => stuck.total > 0 && /pulled/.test(JSON.stringify(incidents)),
  );
  const page = await browser.newPage({ viewport: { width: 1280, height: 740 }, deviceScaleFactor: 1.5 });
  await page.goto(headway.url);
  await page.getByText('Live', { exact: true }).waitFor();
  await page.screenshot({ path: FILE });
  console.log(`Wrote ${FILE}.`);
} finally {
  await browser.close();
  await headway.stop();
}
