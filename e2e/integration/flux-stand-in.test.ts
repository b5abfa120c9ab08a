/** Holds the stand-in to the recordings of the real controllers, in the cases that it can play. */
import { expect, test } from 'vitest';
import { CASES } from '../flux/cases';
import { CASE_OPTIONS } from '../flux/support/case';
import { startDriver } from '../flux/support/driver';
import { readRecording } from '../flux/support/recording';
import { startStandInEnvironment } from '../flux/support/stand-in-environment';
import { statesOf } from '../flux/support/states';

for (const which of CASES.filter(({ standIn }) => standIn)) {
  test(`${which.name}: the stand-in goes through the recorded states`, CASE_OPTIONS, async ({ onTestFinished }) => {
    const standIn = await startStandInEnvironment(which);
    onTestFinished(standIn.stop);
    const { driver, stop } = await startDriver(which, standIn.environment);
    onTestFinished(stop);
    await which.run(driver);
    expect(statesOf(standIn.lines())).toEqual(statesOf(readRecording(which.name)));
  });
}
