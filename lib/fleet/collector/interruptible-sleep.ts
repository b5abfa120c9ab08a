import { pause } from '../../kube/backoff';

/** A loop's rest, which others can cut short. */
export class InterruptibleSleep {
  #rung = false;
  #wake: (() => void) | null = null;

  interrupt(): void {
    this.#rung = true;
    this.#wake?.();
  }

  /** Rests for `ms`; once rung, for no less than `atLeastMs`, so that a storm of rings cannot spin the loop. */
  async rest(ms: number, atLeastMs: number, signal: AbortSignal): Promise<void> {
    await pause(atLeastMs, signal);
    if (!this.#rung && !signal.aborted) {
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          clearTimeout(timer);
          signal.removeEventListener('abort', wake);
          resolve();
        };
        const timer = setTimeout(wake, Math.max(0, ms - atLeastMs));
        signal.addEventListener('abort', wake);
        this.#wake = wake;
      });
    }
    this.#rung = false;
  }
}
