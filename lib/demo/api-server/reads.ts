/** List and watch. */
import { randomUUID } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../../formats/json';
import { ApiError, type KubeObject } from '../cluster';
import type { Selector } from './selectors';
import type { Store } from './store';
import type { Change, Table } from './table';

export interface Read {
  store: Store;
  table: Table;
  selector: Selector;
  query: URLSearchParams;
  accept: string;
}

const META = 'meta.k8s.io/v1';
const BOOKMARK_MS = 60_000;
/** A client this far behind is cut off and must resume, as a real server's watch cache does it. */
const MAX_BACKLOG_BYTES = 32 * 2 ** 20;

export const statusOf = ({ code, reason, message }: ApiError): JsonObject => ({
  kind: 'Status',
  apiVersion: 'v1',
  metadata: {},
  status: 'Failure',
  message,
  reason,
  code,
});

export const metadataOnly = ({ metadata }: { metadata: unknown }): JsonObject => ({
  kind: 'PartialObjectMetadata',
  apiVersion: META,
  metadata,
});

export const wantsMetadata = (accept: string, as: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): boolean => {
  const asked = /as=(PartialObjectMetadata(List)?)/.exec(accept)?.[1];
  if (asked && asked !== as)
    throw new ApiError(406, 'NotAcceptable', `you requested ${asked}, but the answer is a ${as}`);
  return asked === as;
};

/** Pages come from the snapshot that the first one was cut from, for five minutes. */
export class Pager {
  private readonly snapshots = new LRUCache<string, { items: KubeObject[]; version: number }>({
    max: 2000,
    ttl: 300_000,
  });

  list({ store, table, selector, query, accept }: Read): JsonObject {
    const partial = wantsMetadata(accept, 'PartialObjectMetadataList');
    const token = query.get('continue');
    const [id = '', offset = '0'] = token ? token.split('.') : [randomUUID()];
    if (token && !/^[\w-]+\.\d+$/.test(token)) throw new ApiError(400, 'BadRequest', 'invalid continue token');
    const snapshot = token ? this.snapshots.get(id) : { items: table.list().filter(selector), version: store.version };
    if (!snapshot)
      throw new ApiError(
        410,
        'Expired',
        'The provided continue parameter is too old to display a consistent list result.',
      );
    const end = Number(offset) + (Number(query.get('limit')) || snapshot.items.length);
    const remaining = snapshot.items.length - end;
    if (remaining > 0) this.snapshots.set(id, snapshot);
    else this.snapshots.delete(id);
    const { apiVersion, kind, custom } = table.resource;
    const items = snapshot.items.slice(Number(offset), end);
    const more = remaining > 0 && { continue: `${id}.${end}`, remainingItemCount: remaining };
    const metadata = { resourceVersion: String(snapshot.version), ...more };
    if (partial)
      return { kind: 'PartialObjectMetadataList', apiVersion: META, metadata, items: items.map(metadataOnly) };
    // The items of a built-in kind's list do not say what they are.
    return {
      kind: `${kind}List`,
      apiVersion,
      metadata,
      items: custom ? items : items.map(({ kind: _, apiVersion: __, ...item }) => item),
    };
  }
}

export function watch({ store, table, selector, query, accept }: Read, response: ServerResponse): void {
  const partial = wantsMetadata(accept, 'PartialObjectMetadata');
  const send = (type: string, object: JsonObject & { metadata?: unknown }): void => {
    const shown = partial && type !== 'ERROR' ? metadataOnly({ metadata: object.metadata }) : object;
    if (response.writableLength > MAX_BACKLOG_BYTES) response.destroy();
    else response.write(`${JSON.stringify({ type, object: shown })}\n`);
  };
  const from = Number(query.get('resourceVersion'));
  const report = ({ object, previous, deleted, version }: Change): void => {
    if (version <= from) return;
    const was = previous !== undefined && selector(previous);
    if (!deleted && selector(object)) send(was ? 'MODIFIED' : 'ADDED', object);
    else if (was) send('DELETED', object);
  };
  const bookmark = (): void => {
    const { apiVersion, kind } = table.resource;
    const metadata = { resourceVersion: String(store.version) };
    if (query.get('allowWatchBookmarks') === 'true') send('BOOKMARK', { apiVersion, kind, metadata });
  };

  response.writeHead(200, { 'content-type': 'application/json' }).flushHeaders();
  const missed = from ? table.since(from) : [];
  if (!missed) {
    send('ERROR', statusOf(new ApiError(410, 'Expired', `too old resource version: ${from} (${store.version})`)));
    response.end();
    return;
  }
  if (!from) for (const object of table.list().filter(selector)) send('ADDED', object);
  missed.forEach(report);
  table.listeners.add(report);
  const bookmarks = setInterval(bookmark, BOOKMARK_MS);
  const release = (): void => {
    table.listeners.delete(report);
    clearInterval(bookmarks);
    clearTimeout(deadline);
  };
  const finish = (): void => {
    bookmark();
    release();
    response.end();
  };
  const deadline = setTimeout(finish, Math.min(Number(query.get('timeoutSeconds')) || 1800, 3600) * 1000);
  response.on('close', release);
}
