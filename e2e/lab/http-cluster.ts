import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  ApiError,
  type Cluster,
  type KubeObject,
  noKindMatch,
  type ObjectRef,
  type ObjectType,
  refOf,
  type Watcher,
  type WriteOptions,
} from '../../lib/demo/cluster';
import type { JsonObject } from '../../lib/formats/json';

interface HttpEndpoint {
  name: string;
  server: string;
  token?: string;
  ca?: string;
  cert?: string;
  key?: string;
}

interface RequestOptions {
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

interface ApiResource {
  name: string;
  kind: string;
  namespaced: boolean;
}

interface List {
  metadata: { resourceVersion: string };
  items: KubeObject[];
}

const groupPath = (apiVersion: string): string => `${apiVersion === 'v1' ? '/api' : '/apis'}/${apiVersion}`;

const orNull = (error: unknown): null => {
  if (error instanceof ApiError && error.reason === 'NotFound') return null;
  throw error;
};

const writeQuery = ({ manager, subresource, dryRun }: WriteOptions): string =>
  `${subresource ? `/${subresource}` : ''}?fieldManager=${encodeURIComponent(manager)}${dryRun ? '&dryRun=All' : ''}`;

function statusError(code: number, body: string): ApiError {
  try {
    const { reason, message } = JSON.parse(body);
    return new ApiError(code, reason ?? '', message ?? body);
  } catch {
    return new ApiError(code, code === 404 ? 'NotFound' : '', body.trim());
  }
}

/** The stand-in's client. It shares nothing with the product's, so that a fault in one cannot hide in the other. */
export class HttpCluster implements Cluster {
  readonly name: string;
  private readonly transport: typeof http | typeof https;
  private readonly agent: http.Agent;
  private readonly resources = new Map<string, Promise<ApiResource[]>>();

  constructor(private readonly endpoint: HttpEndpoint) {
    this.name = endpoint.name;
    this.transport = endpoint.server.startsWith('https:') ? https : http;
    const { ca, cert, key } = endpoint;
    // Each watch holds a socket.
    this.agent = new this.transport.Agent({ keepAlive: true, maxSockets: 48, ca, cert, key });
  }

  close(): void {
    this.agent.destroy();
  }

  /** The raw response, whatever its status. */
  open(method: string, path: string, { body, headers, signal }: RequestOptions = {}): Promise<IncomingMessage> {
    const { server, token } = this.endpoint;
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const all = {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(payload && { 'content-type': 'application/json', 'content-length': Buffer.byteLength(payload) }),
      ...headers,
    };
    return new Promise((resolve, reject) => {
      this.transport
        .request(`${server}${path}`, { method, headers: all, agent: this.agent, signal }, resolve)
        .on('error', reject)
        .end(payload);
    });
  }

  async request<Body = KubeObject>(method: string, path: string, options: RequestOptions = {}): Promise<Body> {
    for (let attempt = 1; ; attempt++) {
      const response = await this.open(method, path, options);
      const body = await text(response);
      const code = response.statusCode ?? 0;
      if (code < 300) return JSON.parse(body);
      if (code !== 429 || attempt === 20) throw statusError(code, body);
      await sleep(250);
    }
  }

  private async resourceOf(type: ObjectType): Promise<ApiResource> {
    const { apiVersion, kind } = type;
    const find = async (): Promise<ApiResource | undefined> =>
      (await this.resources.get(apiVersion)?.catch(() => []))?.find(
        (each) => each.kind === kind && !each.name.includes('/'),
      );
    const known = await find();
    if (known) return known;
    const listed = this.request<{ resources: ApiResource[] }>('GET', groupPath(apiVersion))
      .catch(orNull)
      .then((list) => list?.resources ?? []);
    this.resources.set(apiVersion, listed);
    await listed;
    return (await find()) ?? Promise.reject(noKindMatch(type));
  }

  async pathOf({ namespace, name, ...type }: ObjectType & Partial<ObjectRef>): Promise<string> {
    const resource = await this.resourceOf(type);
    const scope = resource.namespaced && namespace ? `/namespaces/${namespace}` : '';
    return `${groupPath(type.apiVersion)}${scope}/${resource.name}${name ? `/${encodeURIComponent(name)}` : ''}`;
  }

  async get(ref: ObjectRef): Promise<KubeObject | null> {
    return this.request('GET', await this.pathOf(ref)).catch(orNull);
  }

  async list({ apiVersion, kind }: ObjectType, namespace?: string): Promise<KubeObject[]> {
    const { items } = await this.request<List>('GET', await this.pathOf({ apiVersion, kind, namespace }));
    return items.map((item) => ({ ...item, apiVersion, kind }));
  }

  async apply(object: KubeObject, options: WriteOptions): Promise<KubeObject> {
    const path = `${await this.pathOf(refOf(object))}${writeQuery(options)}&force=true`;
    return this.request('PATCH', path, { body: object, headers: { 'content-type': 'application/apply-patch+yaml' } });
  }

  async patch(ref: ObjectRef, body: JsonObject, options: WriteOptions): Promise<KubeObject | null> {
    const headers = { 'content-type': 'application/merge-patch+json' };
    return this.request('PATCH', `${await this.pathOf(ref)}${writeQuery(options)}`, { body, headers }).catch(orNull);
  }

  async delete(ref: ObjectRef, propagationPolicy = 'Background'): Promise<void> {
    await this.request('DELETE', await this.pathOf(ref), { body: { propagationPolicy } }).catch(orNull);
  }

  /** Lists and watches, and after any interruption lists again, so it outlives a restart of the server. */
  async watch(type: ObjectType, watcher: Watcher): Promise<() => void> {
    const path = await this.pathOf(type);
    const stopped = new AbortController();
    const { signal } = stopped;
    const known = new Map<string | undefined, KubeObject>();
    const report = (object: KubeObject, deleted: boolean): void => {
      if (deleted) known.delete(object.metadata.uid);
      else known.set(object.metadata.uid, object);
      watcher(object, deleted);
    };
    const list = async (): Promise<string> => {
      const { items, metadata } = await this.request<List>('GET', path, { signal });
      const present = new Set(items.map((item) => item.metadata.uid));
      for (const [uid, object] of known) if (!present.has(uid)) report(object, true);
      for (const item of items) report({ ...item, ...type }, false);
      return metadata.resourceVersion;
    };
    const follow = async (version: string): Promise<void> => {
      const response = await this.open('GET', `${path}?watch=true&resourceVersion=${version}`, { signal });
      for await (const line of createInterface({ input: response })) {
        const event = JSON.parse(line);
        if (!['ADDED', 'MODIFIED', 'DELETED'].includes(event.type)) break;
        report(event.object, event.type === 'DELETED');
      }
      response.destroy();
    };
    const first = await list();
    void (async () => {
      await follow(first).catch(() => {});
      while (!signal.aborted) {
        await sleep(300, null, { ref: false });
        await list()
          .then(follow)
          .catch(() => {});
      }
    })();
    return () => stopped.abort();
  }
}
