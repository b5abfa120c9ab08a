import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { withDatabase } from '../../lib/db/with-database';
import { type Demo, startDemo } from '../../lib/demo/demo';
import { type Postgres, startPostgres } from '../lab/postgres';
import { until } from '../lab/until';
import { scratchDir, serveInProcess } from '../support/headway';
import { bearer } from '../support/signed-in';
import { storesOf } from '../support/stores';

let postgres: Postgres;
let demo: Demo;
beforeAll(async () => {
  [postgres, demo] = await Promise.all([startPostgres(), startDemo({ dir: scratchDir(), scenario: 'calm' })]);
});
afterAll(() => Promise.all([postgres.stop(), demo.stop()]));

async function start(DATABASE_URL: string) {
  // The provider is never asked: the session is put where a sign-in puts it.
  const flags = { auth: 'oidc', oidcIssuer: 'http://127.0.0.1', oidcClientId: 'headway', operator: ['*'] };
  const replica = await serveInProcess({ kubeconfig: [demo.kubeconfig], ...flags }, {}, { DATABASE_URL });
  onTestFinished(() => replica.stop());
  return replica;
}

async function signIn(url: string) {
  const secret = await withDatabase({ provider: 'postgresql', url: new URL(url) }, (db) =>
    storesOf(db, { sessionMs: 600_000 }).sessions.start({ user: 'OnCall@example.com', groups: [] }),
  );
  return { cookie: `headway-session=${secret}` };
}

/** The same database through a connection that can be cut. */
async function throughProxy(database: string) {
  const url = new URL(database);
  const target = Number(url.port);
  const sockets: Socket[] = [];
  const proxy = createServer((client) => {
    const upstream = connect(target, '127.0.0.1');
    sockets.push(...[client, upstream].map((socket) => socket.on('error', () => {})));
    client.pipe(upstream).pipe(client);
  }).listen(0, '127.0.0.1');
  await once(proxy, 'listening');
  url.port = String((proxy.address() as AddressInfo).port);
  const cut = () => {
    proxy.close();
    for (const socket of sockets) socket.destroy();
  };
  return { url: url.href, cut };
}

test('a session, a token and a status link work on every replica, and end on every one', async () => {
  const database = await postgres.create();
  const [one, two] = [await start(database), await start(database)];
  const session = await signIn(database);
  const [onOne, onTwo] = [one, two].map((replica) => replica.as(session));
  await Promise.all([onOne.synced(), onTwo.synced()]);

  const token = (await onOne.post('tokens', { name: 'pipeline' })).body;
  expect(await two.as(bearer(token.token)).get('me')).toMatchObject({ user: 'OnCall@example.com' });
  await onTwo.request(`tokens/${token.id}`, { method: 'DELETE' });
  expect((await one.as(bearer(token.token)).request('me')).status).toBe(401);

  for (const mode of ['live', 'frozen']) {
    const link = (await onOne.post('shares', { scope: { cluster: 'folly' }, mode })).body;
    const json = `${new URL(link.url).pathname}/status.json`;
    for (const replica of [one, two]) expect(await replica.get(json)).toMatchObject({ title: 'folly', mode });
    await onTwo.request(`shares/${link.id}`, { method: 'DELETE' });
    expect((await one.request(json)).status).toBe(404);
  }
  expect((await onTwo.get('audit?q=oncall')).total).toBe(6);

  await onTwo.post('sign-out', {});
  expect((await onOne.request('me')).status).toBe(401);
});

test('what is revoked does not work on a replica that is cut off from the database', async () => {
  const database = await postgres.create();
  const proxy = await throughProxy(database);
  const [one, two] = [await start(database), await start(proxy.url)];
  const session = await signIn(database);
  const { token } = (await one.as(session).post('tokens', { name: 'pipeline' })).body;
  const onTwo = () =>
    Promise.all([session, bearer(token)].map(async (who) => (await two.as(who).request('me')).status));
  expect(await onTwo()).toEqual([200, 200]);
  proxy.cut();
  const revoked = await one.as(session).post('revoke-user', { user: 'oncall@example.com' });
  expect([revoked.body, await onTwo()]).toEqual([{ sessions: 1, tokens: 1, links: 0 }, [503, 503]]);
});

test('in an outage of the database, what was revoked before it is refused on every replica, and the rest works', async () => {
  const database = await postgres.create();
  const [one, two] = [await start(database), await start(database)];
  const session = await signIn(database);
  const create = async () => (await one.as(session).post('tokens', { name: 'pipeline' })).body;
  const [kept, revoked] = [await create(), await create()];
  const status = async ({ token }) => (await two.as(bearer(token)).request('me')).status;
  expect([await status(kept), await status(revoked)]).toEqual([200, 200]);

  // A ping is longer in coming than the replica's next look at its tokens.
  const stream = (await two.as(session).request('stream')).body as unknown as AsyncIterable<Uint8Array>;
  await one.as(session).request(`tokens/${revoked.id}`, { method: 'DELETE' });
  for await (const chunk of stream) if (Buffer.from(chunk).includes('event: ping')) break;
  await postgres.kill();
  onTestFinished(() => postgres.start());
  await until(async () => (await status(kept)) === 200, 'the replicas to agree that the database is away');
  expect(await status(revoked)).toBe(503);
});

test('what happens in an outage of the database, and is lost because Headway stops, is a gap', async () => {
  const DATABASE_URL = await postgres.create();
  const serve = () => serveInProcess({ kubeconfig: [demo.kubeconfig] }, {}, { DATABASE_URL });
  const first = await serve();
  await first.waitFor('history?cluster=offsite', ({ total }) => total > 0);
  await postgres.kill();
  await first.waitFor('meta', ({ notices }) => notices.some(({ code }) => code === 'history-not-stored'));
  const lostAt = new Date().toISOString();
  await first.stop();
  await postgres.start();

  const second = await serve();
  onTestFinished(second.stop);
  const { gaps } = await second.waitFor('history/span', (span) => span.gaps.filter(({ to }) => to).length === 2);
  for (const { from, to } of gaps) expect([from < lostAt, lostAt < to]).toEqual([true, true]);
});
