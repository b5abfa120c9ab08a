import { statSync } from 'node:fs';
import type { Warning } from '../../api/cluster';
import { codeOf, messageOf, UserError } from '../../errors/user-error';
import type { KubeContext } from '../../kube/context';
import { type ContextSources, kubeconfigFiles, loadContexts, selectContexts } from '../../kube/context-sources';

function fingerprint(file: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch (error) {
    return codeOf(error) ?? '';
  }
}

/** The contexts to collect. Files are polled, which survives editors' renames and a mounted Secret's symlink swap. */
export class ContextWatcher {
  contexts: KubeContext[] = [];
  notices: Warning[] = [];
  readonly #files: string[];
  #loaded: string;
  #seen: string;

  /** Throws `UserError`: what is a notice later on is fatal at the start. */
  constructor(private readonly sources: ContextSources) {
    this.#files = kubeconfigFiles(sources);
    this.#loaded = this.#fingerprints();
    this.#seen = this.#loaded;
    const [unknown] = this.#load();
    if (unknown) throw new UserError(unknown);
  }

  /** Whether `contexts` or `notices` may have changed. */
  poll(): boolean {
    const before = this.#seen;
    this.#seen = this.#fingerprints();
    // A file that is still changing may be half written.
    if (this.#seen !== before || this.#seen === this.#loaded) return false;
    this.#loaded = this.#seen;
    try {
      this.#load();
    } catch (error) {
      const summary = `The kubeconfig has changed and cannot be read, so the last good one stays in use: ${messageOf(error)}`;
      this.notices = [{ code: 'kubeconfig-invalid', summary }];
    }
    return true;
  }

  #fingerprints(): string {
    return this.#files.map(fingerprint).join();
  }

  #load(): string[] {
    const { contexts, unknown } = selectContexts(loadContexts(this.sources), this.sources);
    this.contexts = contexts;
    this.notices = unknown.map((cause) => ({ code: 'context-missing', summary: `There is now ${cause}` }));
    if (contexts.length === 0 && unknown.length === 0) {
      this.notices.push({
        code: 'no-kubeconfig',
        summary:
          `No context was found in ${this.#files.join(', ')}. Save a kubeconfig there, or name one with ` +
          '--kubeconfig or KUBECONFIG. To look around without a cluster, run "headway demo" (in a checkout, "npm run demo").',
      });
    }
    return unknown;
  }
}
