import path from 'node:path';
import { tool } from './binaries';
import { type Daemon, freePort, startDaemon } from './daemon';

export interface Etcd {
  url: string;
  daemon: Daemon;
  /** Discards all history, as the API server does every five minutes. */
  compact(): Promise<void>;
  put(entries: [key: string, value: string][]): Promise<void>;
}

/** etcd takes 128 operations and 1.5 MiB in one transaction. */
const PUTS_AT_ONCE = 100;

const base64 = (text: string): string => Buffer.from(text).toString('base64');

export async function startEtcd(dir: string): Promise<Etcd> {
  const url = `http://127.0.0.1:${await freePort()}`;
  const peer = `http://127.0.0.1:${await freePort()}`;
  const args = [
    `--data-dir=${path.join(dir, 'etcd')}`,
    `--listen-client-urls=${url}`,
    `--advertise-client-urls=${url}`,
    `--listen-peer-urls=${peer}`,
    `--initial-advertise-peer-urls=${peer}`,
    `--initial-cluster=default=${peer}`,
    '--unsafe-no-fsync',
  ];
  const daemon = startDaemon(await tool('etcd'), args, path.join(dir, 'etcd.log'));
  const call = async (method: string, body: object): Promise<{ header: { revision: string } }> => {
    const response = await fetch(`${url}/v3/kv/${method}`, { method: 'POST', body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`etcd ${method}: ${await response.text()}`);
    return response.json();
  };
  const advance = (): ReturnType<typeof call> => call('put', { key: btoa('/lab'), value: '' });
  await daemon.waitUntil(() => advance().then(() => true));
  return {
    url,
    daemon,
    async put(entries) {
      const puts = entries.map(([key, value]) => ({ requestPut: { key: base64(key), value: base64(value) } }));
      while (puts.length > 0) await call('txn', { success: puts.splice(0, PUTS_AT_ONCE) });
    },
    async compact() {
      await advance();
      const { header } = await advance();
      await call('compaction', { revision: header.revision, physical: true });
    },
  };
}
