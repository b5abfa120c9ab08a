import { gzipSync } from 'node:zlib';
import { type Browser, chromium, type Page } from '@playwright/test';
import config from '../../playwright.config';

const LOADS = 5;
const SCROLL_FRAMES = 300;
/** 3,600 px a second: a hard flick. */
const PIXELS_PER_FRAME = 60;
/** Longer than one frame at 60 Hz, with room for the timer's jitter. */
const DROPPED_FROM_MS = 25;

const percentile = (values: number[], share: number): number =>
  Math.round(values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? 0);

const gzippedKb = (bodies: Buffer[]): number =>
  Math.round(bodies.reduce((sum, body) => sum + gzipSync(body).length, 0) / 100) / 10;

const newPage = (browser: Browser): Promise<Page> => browser.newPage({ viewport: config.use?.viewport });

/** Usable means rendered, hydrated and following the stream. Gives the time since navigation began. */
async function load(page: Page, url: string): Promise<number> {
  await page.goto(url, { waitUntil: 'commit' });
  const usableAt = await page.waitForFunction(
    () => document.querySelector('[data-connection=live]') && performance.now(),
  );
  return Number(await usableAt.jsonValue());
}

/** Each load has an empty cache. The first also warms the server, and gives the sizes. */
async function measureLoad(browser: Browser, url: string) {
  const first = await newPage(browser);
  const bodies: Record<string, Promise<Buffer>[]> = { script: [], document: [] };
  first.on('response', (response) => bodies[response.request().resourceType()]?.push(response.body()));
  await load(first, url);
  const scriptKb = gzippedKb(await Promise.all(bodies.script ?? []));
  const htmlKb = gzippedKb(await Promise.all(bodies.document ?? []));
  await first.close();

  const times: number[] = [];
  while (times.length < LOADS) {
    const page = await newPage(browser);
    times.push(await load(page, url));
    await page.close();
  }
  return { scriptKb, htmlKb, usableMs: percentile(times, 0.5) };
}

async function measureScroll(browser: Browser, url: string) {
  const page = await newPage(browser);
  await load(page, url);
  const gaps = await page.evaluate(
    async ({ frames, pixels }) => {
      const times = [await new Promise(requestAnimationFrame)];
      while (times.length <= frames) {
        window.scrollBy(0, pixels);
        times.push(await new Promise(requestAnimationFrame));
      }
      return times.slice(1).map((time, index) => time - (times[index] ?? time));
    },
    { frames: SCROLL_FRAMES, pixels: PIXELS_PER_FRAME },
  );
  await page.close();
  return {
    frames: gaps.length,
    dropped: gaps.filter((gap) => gap > DROPPED_FROM_MS).length,
    p95Ms: percentile(gaps, 0.95),
  };
}

async function inBrowser<T>(measure: (browser: Browser) => Promise<T>): Promise<T> {
  const browser = await chromium.launch(config.use?.launchOptions);
  try {
    return await measure(browser);
  } finally {
    await browser.close();
  }
}

/** Sizes, load times and scrolling of a built Headway that serves `url`. */
export const benchPages = (url: string) =>
  inBrowser(async (browser) => ({
    overview: await measureLoad(browser, url),
    list: await measureLoad(browser, `${url}/resources`),
    scroll: await measureScroll(browser, `${url}/resources`),
  }));

/** From just before `write` to the frame that shows its text. `write` must put that text on the page at `url`. */
export const benchPaint = (url: string, write: (text: string) => Promise<unknown>, changes = 40) =>
  inBrowser(async (browser) => {
    const page = await newPage(browser);
    await load(page, url);
    const times: number[] = [];
    while (times.length < changes) {
      const text = `change ${times.length} of ${changes}`;
      const painted = page.waitForFunction((wanted) => document.body.textContent?.includes(wanted) && Date.now(), text);
      await page.waitForTimeout(300);
      const startedAt = Date.now();
      await write(text);
      times.push(Number(await (await painted).jsonValue()) - startedAt);
    }
    return { p50Ms: percentile(times, 0.5), p95Ms: percentile(times, 0.95) };
  });
