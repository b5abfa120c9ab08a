import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for Flux's default of 30 s between looks at a dependency, a few levels deep. */
export const TIMEOUT_MS = Number(process.env.FLUX_SUITE_TIMEOUT_MS ?? 120_000);

/** Polls until the assertions hold. Unlike vitest's own polling, it leaves a replay's clock alone. */
export async function eventually<T>(assert: () => Promise<T> | T, timeoutMs = TIMEOUT_MS): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = 2; ; pause = Math.min(pause * 2, 200)) {
    try {
      return await assert();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(pause);
  }
}
