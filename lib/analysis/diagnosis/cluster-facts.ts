import type { FluxObject } from '../../flux/object';
import type { PodProblem } from './pod-problem';

/** What a message does not say and only the cluster knows. Answers come at once; null means not known, or not yet. */
export interface Facts {
  accountExists(object: FluxObject, account: { namespace: string; name: string }): boolean | null;
  /** The worst Pod among those that the object applied. */
  failingPod(object: FluxObject): PodProblem | null;
}

export const NO_FACTS: Facts = { accountExists: () => null, failingPod: () => null };
