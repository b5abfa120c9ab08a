/** The cases of `npm run test:flux`, on recordings of what the real controllers did. */
import { readdirSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { CASES } from '../flux/cases';
import { CASE_OPTIONS } from '../flux/support/case';
import { startDriver } from '../flux/support/driver';
import { startInMemory } from '../flux/support/in-memory';
import { isEvent, RECORDINGS, readRecording, START } from '../flux/support/recording';
import { Replay } from '../flux/support/replay';

test('each recording belongs to a case, and holds no secret and nothing of the machine that made it', () => {
  expect(readdirSync(RECORDINGS).sort()).toEqual(CASES.map(({ name }) => `${name}.jsonl.gz`).sort());
  for (const { name } of CASES) {
    const lines = readRecording(name);
    const secrets = lines.filter(isEvent).filter(({ object }) => object.kind === 'Secret');
    expect(secrets.filter(({ object }) => object.data)).toEqual([]);
    expect(JSON.stringify(lines), name).not.toMatch(/open-sesame|PRIVATE KEY|AGE-SECRET|headway-(suite|lab|test)-/);
  }
});

for (const which of CASES) {
  test(`${which.name}: ${which.title}`, CASE_OPTIONS, async ({ onTestFinished }) => {
    vi.useFakeTimers({ toFake: ['Date'], now: START });
    onTestFinished(() => void vi.useRealTimers());
    const memory = await startInMemory(which);
    onTestFinished(memory.stop);
    const replay = new Replay(readRecording(which.name), memory.clusters);
    await replay.start();
    const { onCluster, push, act, check } = replay;
    const { driver, stop } = await startDriver(which, { ...memory.place, onCluster, push, act, check });
    onTestFinished(stop);
    replay.driver = driver;
    await which.run(driver);
  });
}
