import { flux } from '../../diagnosis/remedy-commands';
import { sentence } from '../../permissions/mentions';
import { type Check, showManagers, some } from './check';

export const recreatedEveryRun: Check = {
  code: 'recreated-every-run',
  title: 'An object is recreated on every run',
  find({ object, context }) {
    if (object.release && object.release.driftDetection !== 'enabled') return null;
    const targets = context.observed.repeats.targets(object, ['created', 'removed'], context.now);
    if (targets.length === 0) return null;
    const jobs = targets.every(({ kind }) => kind === 'Job');
    const forced = object.kustomization?.force
      ? 'With `force`, Flux itself deletes an object whose immutable field differs from the manifest: make the two agree. Otherwise find'
      : 'Find';
    const remedy = jobs
      ? 'Flux cannot tell a Job that was cleaned up from one that never ran. Remove `ttlSecondsAfterFinished`, or make it a CronJob if it is meant to repeat.'
      : `${forced} what deletes it, such as a garbage collector or another owner, and stop that, or remove the object from git.`;
    return {
      summary: sentence`Each of its last runs created ${some(targets)} again, with nothing new to apply${jobs ? ', so the work is done again each time' : ''}.`,
      remedy: `${remedy} This warning ends with the first run that creates nothing.`,
      commands: [...(jobs ? [] : showManagers(object, targets[0])), ...flux('reconcile', object)],
    };
  },
};
