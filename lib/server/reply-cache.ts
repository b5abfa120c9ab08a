import { LRUCache } from 'lru-cache';
import type { Reply } from '../http/messages';

/** Shares a reply among viewers with the same rights, until its version changes. Failures are not kept. */
export class ReplyCache {
  private readonly pending = new Map<string, Promise<Reply>>();
  private readonly replies = new LRUCache<string, { version: number; reply: Reply }>({
    max: 500,
    maxSize: 16 * 2 ** 20,
    sizeCalculation: ({ reply }) => reply.body.length + 1,
  });

  async get(key: string, version: number, compute: () => Promise<Reply>): Promise<Reply> {
    const cached = this.replies.get(key);
    if (cached?.version === version) return cached.reply;
    const id = `${version} ${key}`;
    const computing = this.pending.get(id) ?? compute().finally(() => this.pending.delete(id));
    this.pending.set(id, computing);
    const reply = await computing;
    this.replies.set(key, { version, reply });
    return reply;
  }
}
