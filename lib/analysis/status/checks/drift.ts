import type { Ref } from '../../../api/ref';
import { conditionOf } from '../../../flux/object';
import { describeRef, localKey } from '../../../flux/ref';
import { changesIn } from '../../../flux/run-event';
import { flux } from '../../diagnosis/remedy-commands';
import { naming, sentence, type Text } from '../../permissions/mentions';
import { type Check, type Subject, showManagers, some } from './check';
import { sharedWith } from './shared-object';

const DRIFT = ['changed', 'removed'] as const;
const LEAVE_REPLICAS = 'Remove `replicas` from the manifest, so that the autoscaler alone sets it.';
const IGNORE_REPLICAS =
  'Have the chart leave `replicas` out, or add the path `/spec/replicas` to `driftDetection.ignore`, so that the autoscaler alone sets it.';

/** The sentence, with who else writes to the target where that is known, and the remedy if that is an autoscaler. */
function withRival(
  { object, lookups }: Subject,
  what: Text,
  target: Ref | undefined,
): { summary: Text; scaled: string | null } {
  const rival = target && !object.remote ? lookups.rival(object, target) : null;
  if (!rival || !target) return { summary: what, scaled: null };
  const remedy = object.release ? IGNORE_REPLICAS : LEAVE_REPLICAS;
  const subject = `${target.kind} ${target.name}`;
  if ('autoscaler' in rival) {
    const named = sentence`${what} ${describeRef(rival.autoscaler)} sets the replicas of ${subject}.`;
    const unnamed = sentence`${what} An autoscaler sets the replicas of ${subject}.`;
    return { summary: naming([rival.autoscaler], named, unnamed), scaled: remedy };
  }
  const does = rival.scales ? 'sets the replicas of' : 'writes to';
  return {
    summary: sentence`${what} The field manager \`${rival.manager}\` ${does} ${subject}.`,
    scaled: rival.scales && !rival.manager.startsWith('kubectl') ? remedy : null,
  };
}

export const drifted: Check = {
  code: 'drifted',
  title: 'The cluster differs from the release',
  find(subject) {
    const { object, status, context } = subject;
    const mode = object.release?.driftDetection;
    if (mode !== 'warn' && mode !== 'enabled') return null;
    // A run that corrects drift has the condition too, for a moment.
    if (mode === 'enabled' && status !== 'ready' && !context.hadWarning(object, drifted.code)) return null;
    const condition = conditionOf(object, 'Drifted');
    // Before Flux 2.9, only an Event tells.
    const targets = condition
      ? changesIn(object.cluster, condition.message).map(({ target }) => target)
      : context.observed.repeats.targets(object, [...DRIFT], context.now, 1);
    if (condition ? condition.status !== 'True' : mode !== 'warn' || targets.length === 0) return null;
    const which = targets.length > 0 ? some(targets) : 'Some of its objects';
    const outcome =
      mode === 'warn' ? 'Drift detection only warns, so nothing corrects that.' : 'Flux could not correct that.';
    const gone = targets.length === 1 && / removed$/.test(condition?.message ?? '');
    const what = gone
      ? sentence`${which} has been deleted. ${outcome}`
      : sentence`${which} ${targets.length === 1 ? 'is' : 'are'} not as Helm released ${targets.length === 1 ? 'it' : 'them'}. ${outcome}`;
    const { summary, scaled } = withRival(subject, what, targets[0]);
    const undo =
      mode === 'warn'
        ? 'undo it, or set `driftDetection.mode: enabled`'
        : "see in the release's events why the correction fails";
    return {
      summary,
      remedy:
        scaled ??
        `If the change is wanted, put it in the values or under \`driftDetection.ignore\`. Otherwise ${undo}. Then reconcile: Flux looks for drift only in a run.`,
      commands: [...(gone ? [] : showManagers(object, targets[0])), ...flux('reconcile', object)],
    };
  },
};

export const correctedEveryRun: Check = {
  code: 'corrected-every-run',
  title: 'Flux undoes a change on every run',
  find(subject) {
    const { object, context } = subject;
    if (object.release && object.release.driftDetection !== 'enabled') return null;
    const all = context.observed.repeats.targets(object, ['configured', 'changed'], context.now);
    if (all.length === 0) return null;
    // Two owners overwrite each other's labels, which has a warning of its own.
    const shared = new Set(sharedWith(subject).flatMap(({ items }) => items.map(localKey)));
    const targets = all.filter((target) => !shared.has(localKey(target)));
    if (targets.length === 0) return null;
    const what = sentence`Each of its last runs changed ${some(targets)} back, with nothing new to apply.`;
    const { summary, scaled } = withRival(subject, what, targets[0]);
    const leave = object.release ? 'add its path to `driftDetection.ignore`' : 'remove it from the manifest';
    const remedy =
      scaled ??
      `Find the field that another controller, a webhook or a person sets. Stop that, or leave the field to them: ${leave}.`;
    return {
      summary,
      remedy: `${remedy} This warning ends with the first run that changes nothing.`,
      commands: [...showManagers(object, targets[0]), ...flux('reconcile', object)],
    };
  },
};
