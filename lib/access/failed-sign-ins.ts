import { LRUCache } from 'lru-cache';
import type { HttpError } from '../http/errors';
import type { Incoming } from '../http/messages';
import type { AuditLog } from './audit-log';
import { RateLimit } from './rate-limit';

const REPEAT_MS = 600_000;
const MAX_DETAIL_LENGTH = 300;

/** Puts refused sign-ins in the audit. Anyone can cause one, so they get too few rows to fill the database. */
export class FailedSignIns {
  private readonly recent = new LRUCache<string, true>({ max: 1000, ttl: REPEAT_MS });
  private readonly limit = new RateLimit({ what: 'failed sign-ins', burst: 30, perMinute: 1 / 6 });

  constructor(private readonly audit: Pick<AuditLog, 'record'>) {}

  /** Never rejects: the refusal stands whether or not it is recorded. What the request claimed is not kept. */
  async record({ peer }: Pick<Incoming, 'peer'>, { code, message }: HttpError): Promise<void> {
    const key = `${peer} ${code}`;
    if (this.recent.has(key) || this.limit.tryTake('all') > 0) return;
    this.recent.set(key, true);
    const detail = message.slice(0, MAX_DETAIL_LENGTH);
    await this.audit
      .record({ who: `unknown (${peer})`, owner: null, what: 'sign-in', outcome: 'refused', detail })
      .catch(() => {});
  }
}
