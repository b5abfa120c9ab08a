import { parseJsonObject, record, records, text } from '../../formats/json';
import { pause } from '../../kube/backoff';
import type { KubeClient, RequestOptions } from '../../kube/client';
import { asKubeError, KubeError } from '../../kube/error';
import { type ResourceName, resourcePath } from '../../kube/paths';
import { decodeMetadataList, isProtobuf, type MetadataPage } from './protobuf';

/** All of a kind, its objects in one namespace, or one object. Even one is listed, so `list` is the only verb needed. */
export interface Scope {
  namespace?: string;
  name?: string;
}

const AS_METADATA = 'as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
const ACCEPT = `application/vnd.kubernetes.protobuf;${AS_METADATA},application/json;${AS_METADATA},application/json`;

/** Any version but 0 lets the watch cache answer in pages; with 0 it ignores the limit. */
const FROM_CACHE = { resourceVersion: '1', resourceVersionMatch: 'NotOlderThan' };

const FIRST_PAGE = 500;
const MAX_PAGE = 10_000;
/** Pages are sized by the bytes that the last one took, because annotations make some kinds a hundred times heavier. */
const PAGE_BYTES = 4 * 2 ** 20;
const TIMEOUT_MS = 10_000;
const ATTEMPTS = 3;
const MAX_WAIT_S = 5;

export const byName = (name: string): string => `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;

function parsePage(bytes: Buffer): MetadataPage {
  if (isProtobuf(bytes)) return decodeMetadataList(bytes);
  const list = record(parseJsonObject(bytes.toString()));
  if (list.items === undefined) throw new KubeError(0, 'InvalidAnswer', 'the answer is not a list');
  const items = records(list.items).map(({ metadata }) => record(metadata));
  return { items, count: items.length, token: text(record(list.metadata).continue) };
}

/** Metadata, a page at a time. `cached` allows an answer that is a moment old, and spares etcd. */
export async function* listMetadata(
  client: KubeClient,
  resource: ResourceName,
  { namespace, name }: Scope,
  { cached, signal }: { cached: boolean; signal: AbortSignal },
): AsyncGenerator<MetadataPage> {
  const path = resourcePath(resource, { namespace });
  const fieldSelector = name && byName(name);
  let position: RequestOptions['query'] = cached ? FROM_CACHE : {};
  let limit = FIRST_PAGE;

  async function read(attempt: number): Promise<Buffer> {
    try {
      const query = { ...position, limit, fieldSelector };
      return await client.getBytes(path, { accept: ACCEPT, query, signal, timeoutMs: TIMEOUT_MS });
    } catch (cause) {
      const error = asKubeError(cause);
      const wait = error.retryAfter ?? 1;
      if (attempt === ATTEMPTS) throw error;
      if (error.reason === 'TooLarge') limit = Math.ceil(limit / 10);
      else if (error.status === 429 && wait <= MAX_WAIT_S) await pause(wait * 1000, signal);
      // An aggregated API need not know versions.
      else if (position === FROM_CACHE && [400, 422, 500, 504].includes(error.status)) position = {};
      else throw error;
      return read(attempt + 1);
    }
  }

  for (;;) {
    const bytes = await read(1);
    const page = parsePage(bytes);
    yield page;
    if (!page.token) return;
    position = { continue: page.token };
    limit = Math.max(50, Math.min(MAX_PAGE, Math.floor((PAGE_BYTES * page.count) / bytes.length)));
  }
}
