import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until the probe answers something truthy, and returns it. `what` words the error if it never does. */
export async function until<T>(
  probe: () => Promise<T> | T,
  what: string | (() => string),
  timeoutMs = 60_000,
): Promise<Exclude<NonNullable<T>, false>> {
  const deadline = performance.now() + timeoutMs;
  for (let pause = 20; ; pause = Math.min(pause * 1.5, 250)) {
    const answer = await probe();
    if (answer) return answer as Exclude<NonNullable<T>, false>;
    if (performance.now() > deadline)
      throw new Error(`Timed out waiting for ${typeof what === 'string' ? what : what()}`);
    await sleep(pause);
  }
}
