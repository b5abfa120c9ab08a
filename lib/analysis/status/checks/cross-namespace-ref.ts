import { describe } from '../../diagnosis/remedy-commands';
import { sentence } from '../../permissions/mentions';
import { controllersOf } from '../serving-controllers';
import { type Check, some } from './check';

const CONSEQUENCE: Record<string, string> = {
  Receiver: 'so its webhook cannot reach',
  Alert: 'so it drops every event of',
};

export const crossNamespaceRef: Check = {
  code: 'cross-namespace-ref',
  title: 'A reference to another namespace is refused',
  find({ object, context }) {
    const { namespace, sourceRef, release, notification } = object;
    const source = release?.chartSource ?? sourceRef;
    const foreign = (notification?.resources ?? (source ? [source] : [])).filter((ref) => ref.namespace !== namespace);
    if (foreign.length === 0) return null;
    const controllers = controllersOf(object, context.cluster.controllers);
    const [controller] = controllers;
    if (!controller || !controllers.every(({ noCrossNamespaceRefs }) => noCrossNamespaceRefs)) return null;
    const consequence = CONSEQUENCE[object.kind] ?? 'so its next run will not be allowed to read';
    return {
      summary: sentence`${controller.name} runs with \`--no-cross-namespace-refs\`, ${consequence} ${some(foreign)}.`,
      remedy: notification
        ? `Create one ${object.kind} in each namespace, naming only that namespace's objects.`
        : `Keep the two in one namespace: move the ${object.kind} to the namespace of its source, or create the source in ${namespace}.`,
      commands: [describe(object)],
    };
  },
};
