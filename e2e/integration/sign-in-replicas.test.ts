import { expect, onTestFinished, test } from 'vitest';
import { Sessions } from '../../lib/access/sessions';
import { withDatabase } from '../../lib/db/with-database';
import { startDemo } from '../../lib/demo/demo';
import { startPostgres } from '../lab/postgres';
import { scratchDir, serveInProcess } from '../support/headway';
import { bearer } from '../support/signed-in';

test('a session, a token and a status link work on every replica, and end on every one', async () => {
  const [postgres, demo] = await Promise.all([startPostgres(), startDemo({ dir: scratchDir(), scenario: 'calm' })]);
  onTestFinished(() => postgres.stop());
  onTestFinished(() => demo.stop());
  const DATABASE_URL = await postgres.create();
  // The provider is never asked: the session is put where a sign-in puts it.
  const flags = { auth: 'oidc', oidcIssuer: 'http://127.0.0.1', oidcClientId: 'headway', operator: ['*'] };
  const start = async () => {
    const replica = await serveInProcess({ kubeconfig: [demo.kubeconfig], ...flags }, {}, { DATABASE_URL });
    onTestFinished(() => replica.stop());
    return replica;
  };
  const [one, two] = [await start(), await start()];
  const secret = await withDatabase({ provider: 'postgresql', url: new URL(DATABASE_URL) }, (db) =>
    new Sessions(db, 600_000).start({ user: 'OnCall@example.com', groups: [] }),
  );
  const [onOne, onTwo] = [one, two].map((replica) => replica.as({ cookie: `headway-session=${secret}` }));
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
