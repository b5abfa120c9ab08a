import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import pg from 'pg';
import type { Leadership, Peers } from './storage';

const POLL_MS = 1000;
/** The server ends a silent session after this long, which frees the lock of a writer that froze or vanished. */
export const IDLE_TIMEOUT_MS = 10_000;
/** Only the last writer holds what happened during an outage, so the others leave it the lock for this long. */
const WRITER_PRIORITY_MS = 4000;
const CHANNEL = 'headway';

/** Locks belong to a database, so the key includes the schema: two installations may share one. */
export const lockKey = (purpose: string): string => `hashtext('headway ${purpose}'), hashtext(current_schema())`;

/** A replica's own connection, on which it holds or waits for the writer's lock and hears the other replicas. */
export class PostgresSession {
  /** Why there is no connection. */
  failure: unknown = null;
  private client: pg.Client | null = null;
  private role: 'writer' | 'follower' | null = null;
  private wasWriter = false;
  private waitsUntil = 0;
  private timer: NodeJS.Timeout | undefined;
  private polling: Promise<void> = Promise.resolve();
  private closed = false;
  private readonly id = randomUUID();
  private readonly events = new EventEmitter<{ role: [isWriter: boolean]; message: [message: string | null] }>();

  constructor(
    private readonly config: pg.ClientConfig,
    /** Runs on each new connection, before it is used. */
    private readonly prepare: (client: pg.Client) => Promise<void>,
  ) {}

  readonly leadership: Leadership = {
    isWriter: () => this.role === 'writer',
    isFollower: () => this.role === 'follower',
    subscribe: (listener) => {
      this.events.on('role', listener);
      return () => this.events.off('role', listener);
    },
  };

  readonly peers: Peers = {
    send: (message) => {
      // A connection that has failed is noticed by the next poll.
      this.client?.query('SELECT pg_notify($1, $2)', [CHANNEL, `${this.id}${message}`]).catch(() => {});
    },
    subscribe: (listener) => {
      this.events.on('message', listener);
      return () => this.events.off('message', listener);
    },
  };

  /** Resolves after the first attempt, whatever came of it, and goes on trying. */
  start(): Promise<void> {
    this.polling = this.poll().then(() => {
      if (!this.closed) this.timer = setTimeout(() => this.start(), POLL_MS);
    });
    return this.polling;
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.timer);
    await this.polling;
    this.role = null;
    await this.client?.end();
  }

  private async poll(): Promise<void> {
    try {
      this.client ??= await this.connect();
      if (this.failure && !this.wasWriter) this.waitsUntil = performance.now() + WRITER_PRIORITY_MS;
      const contends = this.role !== 'writer' && performance.now() >= this.waitsUntil;
      const text = `SELECT ${contends ? `pg_try_advisory_lock(${lockKey('writer')})` : 'true'} AS held`;
      const query = { text, query_timeout: IDLE_TIMEOUT_MS / 2 };
      const { rows } = await this.client.query<{ held: boolean }>(query);
      this.failure = null;
      if (contends) this.setRole(rows[0]?.held ? 'writer' : 'follower');
    } catch (error) {
      this.drop(error);
    }
  }

  private async connect(): Promise<pg.Client> {
    const client = new pg.Client(this.config);
    client.on('error', (error) => this.client === client && this.drop(error));
    client.on('notification', ({ payload = '' }) => {
      if (!payload.startsWith(this.id)) this.events.emit('message', payload.slice(this.id.length));
    });
    try {
      await client.connect();
      await this.prepare(client);
      await client.query(`SET idle_session_timeout = ${IDLE_TIMEOUT_MS}; LISTEN ${CHANNEL}`);
    } catch (error) {
      client.end().catch(() => {});
      throw error;
    }
    this.events.emit('message', null);
    return client;
  }

  private drop(error: unknown): void {
    this.client?.end().catch(() => {});
    this.client = null;
    this.failure = error;
    this.setRole(null);
  }

  private setRole(role: typeof this.role): void {
    const changed = (this.role === 'writer') !== (role === 'writer');
    this.role = role;
    if (role) this.wasWriter = role === 'writer';
    if (changed) this.events.emit('role', role === 'writer');
  }
}
