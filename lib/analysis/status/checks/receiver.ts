import type { Ref } from '../../../api/ref';
import type { FluxObject } from '../../../flux/object';
import { controllerLog, describe } from '../../diagnosis/remedy-commands';
import { sentence } from '../../permissions/mentions';
import { type Check, some } from './check';

const namedBy = ({ kind, notification }: FluxObject): Ref[] =>
  kind === 'Receiver' ? (notification?.resources.filter(({ name }) => name !== '*') ?? []) : [];

export const receiverTargetMissing: Check = {
  code: 'receiver-target-missing',
  title: 'The webhook names an object that does not exist',
  find({ object, context }) {
    const missing = namedBy(object).filter((ref) => context.isMissing(ref));
    if (missing.length === 0) return null;
    return {
      summary: sentence`It names ${some(missing)}, which ${missing.length > 1 ? 'do' : 'does'} not exist, so each webhook ends in an error, and a source that was meant waits for its interval.`,
      remedy:
        "Correct or remove the entry in `resources`. One without a namespace is looked for in the Receiver's own.",
      commands: [describe(object)],
    };
  },
};

export const webhookSilent: Check = {
  code: 'webhook-silent',
  title: 'The webhook no longer arrives',
  find({ object, context }) {
    const silent = namedBy(object).filter((ref) => context.observed.polled.getsNoWebhook(ref));
    if (silent.length === 0 || object.notification?.filtered) return null;
    return {
      summary: sentence`No webhook came for the last revisions of ${some(silent)}, so changes arrive only at the interval.`,
      remedy:
        "Look at the webhook's recent deliveries where the repository is hosted. Its path changes with the Receiver's name, namespace and token, so compare it with `status.webhookPath`; then check the ingress and `events`.",
      commands: [describe(object), ...controllerLog({ object, clusterContext: context })],
    };
  },
};
