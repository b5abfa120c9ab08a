import type { Ref } from '../../api/ref';
import type { FluxObject } from '../../flux/object';

/** Who writes to an applied object after Flux has. */
export type Rival = { autoscaler: Ref } | { manager: string; scales: boolean };

export interface UnsetVariable {
  name: string;
  /** The first file that uses it. */
  file: string;
}

/** What the checks must have read elsewhere. Each answer is from memory, and the object is assessed again when it changes. */
export interface Lookups {
  rival(object: FluxObject, target: Ref): Rival | null;
  unsetVariables(object: FluxObject): readonly UnsetVariable[];
}

export const NO_LOOKUPS: Lookups = { rival: () => null, unsetVariables: () => [] };
