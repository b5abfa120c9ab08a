import type { Ref } from '../../../api/ref';
import type { Status } from '../../../api/resource';
import type { FluxObject } from '../../../flux/object';
import { command } from '../../../formats/shell';
import { nameSome } from '../../deletion/blocker';
import { resourceWord } from '../../diagnosis/remedy-commands';
import { naming, type Text } from '../../permissions/mentions';
import type { ClusterContext } from '../analysers';
import type { Neighbours } from '../assess-status';
import type { Lookups } from '../lookups';
import type { Observed } from '../observed/observed';

export interface CheckContext extends ClusterContext, Neighbours {
  observed: Observed;
  byKey(key: string): FluxObject | undefined;
  /** Whether the last verdict on the object had this warning. */
  hadWarning(ref: Ref, code: string): boolean;
}

/** What a check is shown. */
export interface Subject {
  object: FluxObject;
  status: Status;
  since: string | null;
  context: CheckContext;
  lookups: Lookups;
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

/** Names a few and counts the rest. */
export const some = (refs: Ref[]): Text => naming(refs.slice(0, 2), nameSome(refs));

/** Shows which manager wrote each field of an applied object. Nothing for a Secret, or for another cluster's object. */
export function showManagers({ remote }: FluxObject, target: Ref | undefined): Text[] {
  if (remote || !target || target.kind === 'Secret') return [];
  const { cluster, kind, namespace, name } = target;
  const args = [`${resourceWord(kind)}/${name}`, ...(namespace ? ['-n', namespace] : [])];
  return [naming([target], command('kubectl', cluster, 'get', ...args, '-o', 'yaml', '--show-managed-fields'))];
}
