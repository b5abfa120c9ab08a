import type { Status } from '../../../api/resource';
import type { FluxObject } from '../../../flux/object';
import { describeRef } from '../../../flux/ref';
import type { Text } from '../../permissions/mentions';
import type { ClusterContext } from '../analysers';
import type { Neighbours } from '../assess-status';
import type { Applied, Observations } from '../observations';

/** What a check is shown. */
export interface Subject {
  object: FluxObject;
  status: Status;
  since: string | null;
  context: ClusterContext & Neighbours;
  observations: Observations;
}

export interface Finding {
  summary: Text;
  /** Names no other object, since every viewer of this one reads it. */
  remedy: string;
  commands: Text[];
}

/** One way in which an object is not as well as its status says. */
export interface Check {
  code: string;
  /** Appears on public status pages, so it quotes nothing. */
  title: string;
  /** The finding is why the object makes no progress, so a warning that it is slow would add nothing. */
  explainsDelay?: true;
  /** Runs for each changed object, so it must give up quickly. */
  find(subject: Subject): Finding | null;
}

/** Something done this often in a row is no coincidence. */
export const IN_A_ROW = 3;

const NAMED = 3;

/** `a`, `a and b`, or `a, b, c and 4 more`. */
export function listSome(words: readonly string[]): string {
  const rest = words.length > NAMED ? [`${words.length - NAMED} more`] : [];
  return new Intl.ListFormat('en-GB').format([...words.slice(0, NAMED), ...rest]);
}

export const listApplied = (items: readonly Applied[]): string => listSome(items.map(describeRef));
