import { KubeError } from './error';

/** Enough to address a kind. The core group is the empty string. */
export interface ResourceName {
  group: string;
  version: string;
  plural: string;
}

interface Target {
  /** Empty or null for a cluster-scoped object, or for all namespaces. */
  namespace?: string | null;
  name?: string;
  subresource?: string;
}

/** The API server decodes a path before it routes, so encoding alone would let a name lead elsewhere. */
function segment(value: string): string {
  if (value === '' || value === '.' || value === '..' || /[/%]/.test(value) || /\p{Surrogate}/u.test(value)) {
    throw new KubeError(400, 'BadRequest', `${JSON.stringify(value)} is not a valid Kubernetes name.`);
  }
  return encodeURIComponent(value);
}

export const groupVersionPath = (group: string, version: string): string =>
  group === '' ? `/api/${segment(version)}` : `/apis/${segment(group)}/${segment(version)}`;

/** Throws a `KubeError` with status 400 for a name that no object can have. */
export function resourcePath(resource: ResourceName, { namespace, name, subresource }: Target = {}): string {
  const rest = [...(namespace ? ['namespaces', namespace] : []), resource.plural, name, subresource];
  const segments = rest.filter((each) => each !== undefined).map(segment);
  return [groupVersionPath(resource.group, resource.version), ...segments].join('/');
}
