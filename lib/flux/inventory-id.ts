export interface InventoryItem {
  namespace: string;
  name: string;
  group: string;
  kind: string;
}

const RBAC_GROUP = 'rbac.authorization.k8s.io';

/** `<namespace>_<name>_<group>_<Kind>`. Only RBAC names may hold a colon, which becomes `__`. */
export const inventoryId = ({ namespace, name, group, kind }: InventoryItem): string =>
  `${namespace}_${group === RBAC_GROUP ? name.replaceAll(':', '__') : name}_${group}_${kind}`;

/** A name may hold underscores, so the namespace is read from the left and the rest from the right. */
export function parseInventoryId(id: string): InventoryItem | null {
  const afterNamespace = id.indexOf('_');
  const beforeKind = id.lastIndexOf('_');
  const beforeGroup = id.lastIndexOf('_', beforeKind - 1);
  if (afterNamespace < 0 || beforeGroup <= afterNamespace + 1 || beforeKind === id.length - 1) return null;
  const group = id.slice(beforeGroup + 1, beforeKind);
  const name = id.slice(afterNamespace + 1, beforeGroup);
  return {
    namespace: id.slice(0, afterNamespace),
    name: group === RBAC_GROUP ? name.replaceAll('__', ':') : name,
    group,
    kind: id.slice(beforeKind + 1),
  };
}
