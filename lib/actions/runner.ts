import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import type { Run } from '../api/action';
import type { Leadership } from '../db/storage';
import { conclude, execute } from './execute-run';
import type { OpenRun, RunStore } from './run-store';
import type { ActionServices } from './step-context';

const SAVE_EVERY_MS = 100;
const RETRY_MS = 2000;
/** A request that waited longer for a writer is no longer what its sender expects to happen. */
const START_WITHIN_MS = 60_000;
const INTERRUPTED = {
  stopped: 'interrupted',
  message:
    'Interrupted: Headway stopped while this ran. Flux finishes what it had been asked; start it again for the rest.',
} as const;

type Stop = Parameters<typeof conclude>[1];

interface Parts {
  store: RunStore;
  tools: ActionServices;
  leadership: Leadership;
  log: Logger;
  /** Called when a run begins, and when it has ended. Only the latter may reject, and is then called again. */
  record(run: Run): Promise<void>;
  onProgress(): void;
}

/** On the writer, claims stored runs and executes them. */
export class Runner {
  private readonly id = randomUUID();
  private readonly active = new Map<string, { run: Run; abort: AbortController; done: Promise<void> }>();
  private readonly serially = pLimit(1);
  private readonly closing = new AbortController();

  constructor(private readonly parts: Parts) {
    parts.leadership.subscribe((isWriter) => (isWriter ? this.sync() : this.interruptAll()));
  }

  /** Newer than what is stored. */
  current(id: string): Run | undefined {
    return this.active.get(id)?.run;
  }

  /** Starts what waits, cancels what was cancelled, and closes what a server that is gone left open. */
  sync(): Promise<void> {
    return this.serially(async () => {
      if (!this.parts.leadership.isWriter() || this.closing.signal.aborted) return;
      const running = new Map(this.active);
      for (const open of await this.parts.store.open()) {
        const { run, runner, cancelledBy } = open;
        const cancelled: Stop = cancelledBy ? { stopped: 'cancelled', message: `Cancelled by ${cancelledBy}.` } : null;
        const own = running.get(run.id);
        if (own) {
          if (cancelled) own.abort.abort(cancelled);
        } else if (runner || cancelled || Date.now() - Date.parse(run.startedAt) > START_WITHIN_MS) {
          await this.end(run, cancelled ?? INTERRUPTED);
        } else if (await this.parts.store.claim(run.id, this.id)) this.begin(open);
      }
    }).catch((error: unknown) => {
      this.parts.log.warn({ err: error }, 'cannot read the open actions');
      setTimeout(() => this.sync(), RETRY_MS).unref();
    });
  }

  async stop(): Promise<void> {
    this.closing.abort();
    await this.serially(() => this.interruptAll());
  }

  private async interruptAll(): Promise<void> {
    for (const { abort } of this.active.values()) abort.abort(INTERRUPTED);
    await Promise.all([...this.active.values()].map(({ done }) => done));
  }

  private begin({ run, identity }: OpenRun): void {
    const abort = new AbortController();
    setMaxListeners(0, abort.signal);
    let saving = false;
    const changed = (): void => {
      if (saving) return;
      saving = true;
      setTimeout(async () => {
        // Progress that cannot be stored is still shown from memory, and the end is stored below.
        if (run.state === 'running') await this.parts.store.save(run).catch(() => {});
        saving = false;
        this.parts.onProgress();
      }, SAVE_EVERY_MS);
    };
    const work = async (): Promise<void> => {
      void this.parts.record(run);
      await execute({ ...this.parts.tools, run, impersonate: identity, signal: abort.signal }, changed);
      await this.end(run, abort.signal.aborted ? abort.signal.reason : null);
      this.active.delete(run.id);
    };
    this.active.set(run.id, { run, abort, done: work() });
  }

  private async end(run: Run, stop: Stop): Promise<void> {
    const ended = structuredClone(run);
    conclude(ended, stop);
    for (let tries = 0, done = false; !done; tries++) {
      if (tries > 0) await sleep(RETRY_MS);
      try {
        // The stored run stays open until the audit has its outcome, so that the next writer ends both if this one cannot.
        await this.parts.record(ended);
        await this.parts.store.save(ended);
        done = true;
      } catch (error) {
        if (tries === 0) this.parts.log.warn({ err: error }, "cannot store an action's outcome");
        done = this.closing.signal.aborted || !this.parts.leadership.isWriter();
      }
      Object.assign(run, ended);
      this.parts.onProgress();
    }
  }
}
