import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { aptGet, isDebianRoot } from '../../e2e/lab/debian';
import { messageOf } from '../../lib/errors/user-error';
import config from '../../playwright.config';

/** Sees to a Chromium: from PATH, else Debian's for root, else Playwright's own. Gives the reason if there is none. */
export async function installBrowser(): Promise<string | null> {
  if (config.use?.launchOptions?.executablePath) return null;
  const { chromium } = await import('@playwright/test');
  if (existsSync(chromium.executablePath())) return null;
  console.log('Installing Chromium (once)…');
  try {
    if (isDebianRoot()) await aptGet(['install', '--yes', '--no-install-recommends', 'chromium', 'fonts-liberation']);
    else await promisify(execFile)(process.execPath, ['node_modules/@playwright/test/cli.js', 'install', 'chromium']);
    return null;
  } catch (error) {
    const cause = messageOf(error).trim().split('\n').at(-1);
    return `chromium is not on PATH, and it could not be installed (${cause}). Install Chromium, or name one in E2E_CHROMIUM.`;
  }
}
