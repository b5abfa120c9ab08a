import { describeRef } from '../../../flux/ref';
import { describeApplied, retryFromGit, targetNamespace } from '../commands';
import { rejectedField, rejectedObject } from '../message';
import type { Rule } from '../rule';

const IMMUTABLE =
  /(?:is|are) immutable|immutable (?:field|after)|updates to (?:statefulset spec for fields other than|\w{1,40} are forbidden)|may not change (?:once set|fields)|cannot change roleRef|(?:cannot|may not|can not) be (?:changed|updated|modified)|field can not be less than (?:previous value|status\.capacity)|only dynamically provisioned pvc can be resized/i;
const HOLDS_DATA = /PersistentVolume|persistentvolumeclaims|\bpvc\b/;

export const rule: Rule = {
  cause: 'immutable-field',
  title: 'A field that cannot change was changed',
  layer: 'fault',
  match(failure) {
    const { object, message, fetching } = failure;
    if (fetching || !IMMUTABLE.test(message)) return null;
    const target = rejectedObject(message);
    const field = rejectedField(message);
    const recreate =
      object.kind === 'HelmRelease'
        ? 'delete the object so that Helm creates it anew'
        : 'have Flux replace this one object, with the annotation `kustomize.toolkit.fluxcd.io/force: enabled`';
    const remedy = HOLDS_DATA.test(target?.kind ?? message)
      ? 'Put the field in git back to its value on the cluster. To really change it, create a claim under a new name and copy the data: replacing this one can destroy its volume.'
      : target?.kind === 'StatefulSet'
        ? 'Revert the change in git, or delete the StatefulSet with `--cascade=orphan`, which keeps its Pods and volumes, and reconcile.'
        : target?.kind === 'CustomResourceDefinition'
          ? 'Revert the change in git. Replacing a CRD deletes every object of its kind.'
          : `Revert the change in git, or give the object a new name. If it may be away for a moment, ${recreate}.`;
    return {
      summary: `${field ? `Field ${field}` : 'A field'} of ${target ? describeRef(target) : 'an object'} cannot be changed once the object exists.`,
      remedy,
      commands: [
        ...describeApplied(failure, target, target?.namespace || targetNamespace(failure)),
        ...retryFromGit(failure),
      ],
      reconcileHelps: false,
    };
  },
};
