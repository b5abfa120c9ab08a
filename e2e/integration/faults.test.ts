import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { CRDS_PATH, installCrds, openCrd } from '../lab/crds';
import type { Fault, ProxiedRequest } from '../lab/fault-proxy';
import { Collected, QUICK_TIMINGS } from '../support/collected';
import { eventually, KUSTOMIZATIONS, startFaultLab } from '../support/fault-lab';
import { contextFor, writeKubeconfig } from '../support/kubeconfig';

let rig: Awaited<ReturnType<typeof startFaultLab>>;
let rounds = 0;

const NEVER = new Promise(() => {});
const CRD = `${CRDS_PATH}/kustomizations.${KUSTOMIZATIONS.group}`;
const EXPIRED: Fault = { answer: { status: 410 } };
const UNAVAILABLE: Fault = { answer: { status: 503 } };

const isOurs = ({ url }: ProxiedRequest) =>
  url.pathname.endsWith('/kustomizations') && !url.searchParams.has('labelSelector');
const isWatch = (request: ProxiedRequest) => isOurs(request) && request.watch;
const isList = (request: ProxiedRequest) => isOurs(request) && !request.watch;
const becomes = (state: object) => eventually(async () => expect(await rig.cluster()).toMatchObject(state));

/** The requests that match, from now on. */
function from(matches: (request: ProxiedRequest) => boolean) {
  const start = rig.proxy.requests.length;
  return () => rig.proxy.requests.slice(start).filter(matches);
}

/** One object changes, one goes and one comes. */
async function churn(options?: Parameters<typeof rig.write>[1]) {
  await rig.write('steady', { ready: ++rounds % 2 === 0, ...options });
  for (const name of rig.living()) if (name.startsWith('passing')) await rig.remove(name);
  await rig.write(`passing-${rounds}`, options);
}

async function expectLastKnownShownStale(state: string) {
  await becomes({ state, lastSeenAt: expect.any(String) });
  await eventually(async () => expect((await rig.shown()).map(({ stale }) => stale)).toEqual([true, true, true]));
  await rig.expectOffsiteLive();
}

beforeAll(async () => {
  rig = await startFaultLab();
  await rig.write('untouched');
  await churn();
  await rig.expectOffsiteLive();
  await rig.expectTruth();
});

afterEach(async () => {
  rig.proxy.heal();
  await rig.expectTruth();
  await becomes({ state: 'connected', problem: null });
}, 120_000);

afterAll(() => rig?.stop());

describe('the state equals a fresh list, history is true and the other cluster notices nothing, after', () => {
  it('an API server is killed and restarted', async () => {
    await rig.folly.kill();
    await expectLastKnownShownStale('unreachable');
    await rig.folly.restart();
    await eventually(() => rig.folly.request('GET', `/apis/${KUSTOMIZATIONS.group}/v1/kustomizations`));
    await churn();
  });

  it('an API server is frozen', async () => {
    rig.folly.freeze();
    try {
      await expectLastKnownShownStale('unreachable');
      expect((await rig.cluster()).problem.code).toBe('timeout');
    } finally {
      rig.folly.thaw();
    }
    await churn();
  });

  it('every connection goes half-open', async () => {
    const watches = from(isWatch);
    rig.proxy.halfOpen();
    await churn();
    await eventually(() => expect(watches()).not.toEqual([]));
  });

  it('watches are accepted and then deliver nothing, for good', async () => {
    rig.proxy.inject((request) => isWatch(request) && { withhold: true });
    rig.proxy.halfOpen('watches');
    await churn();
    await rig.expectTruth();
  });

  it('one kind hangs beside a server that answers', async () => {
    rig.proxy.inject((request) => isOurs(request) && { after: NEVER });
    rig.proxy.halfOpen('watches');
    await churn();
    await expectLastKnownShownStale('degraded');
    expect((await rig.cluster()).problem.code).toBe('kinds-failing');
    rig.proxy.heal();
    rig.proxy.cut();
  });

  it('a compaction expires the watch', async () => {
    const refused = from(isWatch);
    rig.proxy.inject((request) => isWatch(request) && UNAVAILABLE);
    await eventually(() => expect(refused()).not.toEqual([]));
    await churn();
    await rig.plane.compact();
    const lists = from((request) => isList(request) && request.url.searchParams.get('limit') === '500');
    rig.proxy.heal();
    await rig.expectTruth();
    expect(lists()).not.toEqual([]);
  });

  it('a continue token expires', async () => {
    const whole = from((request) => isList(request) && !request.url.searchParams.has('limit'));
    rig.proxy.inject((request) => {
      const { searchParams } = request.url;
      if (isWatch(request)) return EXPIRED;
      if (!isList(request) || !searchParams.has('limit')) return undefined;
      searchParams.set('limit', '1');
      return searchParams.has('continue') && { after: rig.plane.compact() };
    });
    await eventually(() => expect(whole()).not.toEqual([]));
    await churn();
  });

  it('429, whose Retry-After is honoured', async () => {
    const watches = from(isWatch);
    const answer = { status: 429, headers: { 'retry-after': '1' }, body: 'Too many requests, please try again later.' };
    rig.proxy.inject((request) => isWatch(request) && { answer });
    await eventually(() => expect(watches().length).toBeGreaterThan(1));
    await churn();
    const [first, second] = watches().map(({ at }) => at);
    expect(Number(second) - Number(first)).toBeGreaterThan(990);
  });

  it.each([
    ['an event', 0],
    ['a character', 2],
  ])('a stream is cut in the middle of %s', async (_where, offset) => {
    let cuts = 0;
    const cutAt = (piece: Buffer) => (piece.includes('🔥') && cuts++ < 2 ? piece.indexOf('🔥') + offset : -1);
    const watches = from(isWatch);
    rig.proxy.inject((request) => isWatch(request) && { cutAt });
    await eventually(() => expect(watches()).not.toEqual([]));
    await churn({ message: 'on 🔥 in Zürich' });
    await rig.expectTruth();
    expect(cuts).toBeGreaterThan(2);
  });

  it('a first list takes longer than every timeout', async () => {
    const { proxy, folly, plane } = rig;
    await churn({ message: 'long '.repeat(3000) });
    const lists = from(
      (request) => isList(request) && request.authorization?.includes(plane.tokenOf('rotated')) === true,
    );
    proxy.inject((request) => isList(request) && { bytesPerSecond: 10_000 });
    const context = contextFor({ ...folly, server: proxy.server, token: plane.tokenOf('rotated') });
    const states: string[] = [];
    const slow = new Collected({
      kubeconfig: [writeKubeconfig(path.join(plane.dir, 'slow'), { folly: context })],
      timings: { ...QUICK_TIMINGS, heartbeatTimeoutMs: 2000, requestTimeoutMs: 2000 },
      onState: ({ state }) => states.push(state),
    });
    onTestFinished(slow.clusters.stop);
    await eventually(() => expect(states).toEqual(['connecting', 'connected']));
    expect([slow.objects.size, lists().length]).toEqual([3, 1]);
    await churn();
  });

  it('credentials are revoked while watches are open, and then rotated', async () => {
    rig.proxy.inject(({ authorization }) => authorization?.includes(rig.folly.token) && { answer: { status: 401 } });
    await expectLastKnownShownStale('unreachable');
    expect((await rig.cluster()).problem.code).toBe('credentials-refused');
    await churn();
    writeFileSync(rig.tokenFile, rig.plane.tokenOf('rotated'));
    await rig.expectTruth();
  });

  it("the server's clock is an hour ahead", async () => {
    rig.proxy.inject(() => ({ clockSkewMs: 3_600_000 }));
    await churn({ at: new Date(Date.now() + 3_600_000) });
    await becomes({ state: 'connected', warnings: [{ summary: expect.stringContaining('60 min ahead') }] });
    await rig.expectTruth();
    const [newest] = (await rig.headway.get('history?cluster=folly')).items;
    for (const time of [newest.at, (await rig.cluster()).lastSeenAt])
      expect(Date.parse(time)).toBeLessThanOrEqual(Date.now());
  });

  it('discovery forgets a kind that is still served', async () => {
    const asked = from(({ url }) => url.pathname === '/apis');
    const body = JSON.stringify({ kind: 'APIGroupDiscoveryList', items: [] });
    rig.proxy.inject(({ url }) => url.pathname === '/apis' && { answer: { status: 200, body } });
    await eventually(() => expect(asked().length).toBeGreaterThan(4));
    await churn();
  });

  it.each([1, 2])('random changes and faults, seed %i', async (seed) => {
    const { proxy } = rig;
    const sometimes = (fault: Fault) => () => {
      let turn = 0;
      proxy.inject(() => turn++ % 2 === 0 && fault);
    };
    const faults: Record<string, () => unknown> = {
      cut: proxy.cut,
      heal: proxy.heal,
      compact: rig.plane.compact,
      halfOpen: () => proxy.halfOpen('watches'),
      outage: () => proxy.inject(() => UNAVAILABLE),
      expiry: () => proxy.inject((request) => isWatch(request) && EXPIRED),
      throttle: sometimes({ answer: { status: 429 } }),
      truncate: sometimes({ cutAt: (piece) => piece.length >> 1 }),
      signInPage: sometimes({ answer: { status: 200, body: '<html>' } }),
      emptyAnswer: sometimes({ answer: { status: 200, body: '{}' } }),
    };
    const step = fc.record({
      name: fc.constantFrom('a', 'b', 'c', 'd', 'e'),
      change: fc.constantFrom('succeed', 'fail', 'delete'),
      fault: fc.option(fc.constantFrom(...Object.keys(faults)), { freq: 2 }),
      waitMs: fc.nat(100),
    });
    for (const { name, change, fault, waitMs } of fc.sample(step, { seed, numRuns: 40 })) {
      if (fault) await faults[fault]?.();
      if (change === 'delete' && rig.living().includes(name)) await rig.remove(name);
      else await rig.write(name, { ready: change === 'succeed' });
      await sleep(waitMs);
    }
    proxy.heal();
    await rig.expectTruth();
  });

  it('a CRD is removed, added again at an old version, and upgraded', async () => {
    const { request } = rig.folly;
    rig.noteAllDeleted();
    await request('DELETE', CRD);
    await becomes({ state: 'degraded', kinds: [], problem: { code: 'flux-not-installed' } });
    expect(await rig.shown()).toEqual([]);

    await installCrds(request, [openCrd(KUSTOMIZATIONS, ['v1beta2'])]);
    rig.versions.folly = 'v1beta2';
    await churn();
    await becomes({ kinds: [{ version: 'v1beta2' }] });
    await rig.expectTruth();

    const { spec } = openCrd(KUSTOMIZATIONS, ['v1beta2', 'v1']) as { spec: { versions: object[] } };
    await request('PATCH', CRD, { spec: { versions: [{ ...spec.versions[0], served: false }, spec.versions[1]] } });
    rig.versions.folly = 'v1';
    await becomes({ kinds: [{ version: 'v1' }] });
    await churn();
  });
});
