import { describeRef } from '../../../flux/ref';
import { after, because, capture, rejectedObject } from '../parse-message';
import { onTarget, retryFromGit } from '../remedy-commands';
import type { Rule } from '../rule';

const POLICIES: [refusal: RegExp, refuser: string][] = [
  [/admission webhook "([^"]{1,253})" denied the request:?/, 'Webhook'],
  [
    /ValidatingAdmissionPolicy '([^']{1,253})'(?: with binding '[^']{1,253}')? denied request:?/,
    'ValidatingAdmissionPolicy',
  ],
  [/violates PodSecurity "([^"]{1,63})":?/, 'Pod security level'],
  [/(?:exceeded|failed) quota: ([\w.-]{1,253})[,:]/, 'ResourceQuota'],
  [
    /is forbidden: (?=error looking up service account|no PriorityClass|(?:maximum|minimum) \w{1,20} usage|unable to validate against any|PodSecurityPolicy|pod rejected)/,
    'Built-in admission',
  ],
];

export const rule: Rule = {
  cause: 'admission-denied',
  title: 'A policy refuses an object',
  layer: 'access',
  match(failure) {
    const { message } = failure;
    const [refusal, refuser] = POLICIES.find(([pattern]) => pattern.test(message)) ?? [];
    if (!refusal || /does not support dry[ -]?run/i.test(message)) return null;
    const target = rejectedObject(message);
    return {
      summary: `${[refuser, capture(message, refusal)].join(' ').trim()} refuses ${target ? describeRef(target) : 'an object'}${because(after(message, refusal))}.`,
      remedy:
        "Change the object in git so that it meets the rule, or ask the rule's owner for an exception. Retrying the same object gets the same answer.",
      commands: [
        ...(refuser === 'Webhook' ? onTarget(failure, 'get', 'validatingwebhookconfigurations') : []),
        ...retryFromGit(failure),
      ],
    };
  },
};
