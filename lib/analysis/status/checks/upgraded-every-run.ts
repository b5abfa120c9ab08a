import type { FluxObject } from '../../../flux/object';
import { helmHistory } from '../../diagnosis/remedy-commands';
import { naming, sentence } from '../../permissions/mentions';
import type { Check } from './check';

const storageOf = ({ release, remote }: FluxObject): string | null =>
  release && !remote ? `${release.storageNamespace}/${release.releaseName}` : null;

export const upgradedEveryRun: Check = {
  code: 'upgraded-every-run',
  title: 'The release is upgraded on every run',
  find({ object, context }) {
    if (!object.release || !context.observed.repeats.upgradesEveryRun(object)) return null;
    const storage = storageOf(object);
    const twin = storage && [...context.all()].find((other) => other !== object && storageOf(other) === storage);
    const what = 'Each of its last runs made a new Helm release, with the same chart and values, and ran its hooks.';
    return {
      summary: twin ? naming([twin], sentence`${what} ${twin} manages the same Helm release.`, what) : what,
      remedy:
        'helm-controller upgrades a release that someone else has changed. Find the other writer, such as a second HelmRelease with the same `releaseName` or a pipeline that runs `helm upgrade`, and keep only one. Suspend a second HelmRelease before you remove it, or it uninstalls the release.',
      commands: helmHistory({ object }),
    };
  },
};
