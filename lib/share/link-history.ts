import { ALL_PERMISSIONS, type Viewer } from '../access/viewer';
import type { Permissions } from '../analysis/permissions/permissions';
import { ObjectEvent } from '../api/history';
import type { SharedChange, ShareScope } from '../api/share';
import { toRef } from '../flux/ref';
import type { History } from '../history/history';

const ROWS = 20;
/** Passing through `reconciling` is not news. */
const STATUSES = ObjectEvent.options.filter((status) => status !== 'reconciling');

/** The last changes of what both the maker and the link's scope allow; null while history cannot be read. */
export async function timelineOf(
  history: Pick<History, 'list'>,
  maker: Viewer,
  scope: ShareScope,
  within: Permissions,
): Promise<SharedChange[] | null> {
  const { cluster, kind, namespace, name, incident, commit } = scope;
  const filter = {
    status: STATUSES,
    cluster: cluster === undefined ? undefined : [cluster],
    kind: kind === undefined ? undefined : [kind],
    namespace: namespace === undefined ? undefined : [namespace],
    name,
  };
  const canSee: Permissions['canSee'] = (ref) => maker.canSee(ref) && within.canSee(ref);
  // Where the filter says it all, the database can skip asking about each object.
  const permissions = maker.seesAll && !incident && !commit ? ALL_PERMISSIONS : { ...maker, seesAll: false, canSee };
  const rows = await history.list(permissions, filter, ROWS).catch(() => null);
  const changes = rows?.items.flatMap((row) => {
    const status = STATUSES.find((each) => each === row.status);
    // An object's first row is dated to when Headway met it, which may be days into its status.
    const at = (row.previous === null ? row.since : null) ?? row.at;
    return status && canSee(row) ? { ...toRef(row), at, status, revision: row.revision } : [];
  });
  return changes?.sort((a, b) => Date.parse(b.at) - Date.parse(a.at)) ?? null;
}
