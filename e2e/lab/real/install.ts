import type { KubeObject } from '../../../lib/demo/cluster';
import { record, records } from '../../../lib/formats/json';
import { runTool } from '../binaries';
import { parseManifests } from '../flux-cluster';
import type { Controllers } from './controllers';

const VERSION_LABEL = 'app.kubernetes.io/version';

export const isCrd = ({ kind }: KubeObject): boolean => kind === 'CustomResourceDefinition';

/** What `flux install` applies for these controllers, with their own CRDs and versions where their folder has them. */
export async function installManifests({ programs, versions, crds }: Controllers): Promise<KubeObject[]> {
  const components = [...programs.keys()].join(',');
  const exported = parseManifests(await runTool('flux', ['install', '--export', `--components=${components}`]));
  const own = new Map(crds.flatMap(parseManifests).map((crd) => [crd.metadata.name, crd]));
  return exported.map((object) => {
    const { name, labels = {} } = object.metadata;
    if (versions.flux) labels[VERSION_LABEL] = versions.flux;
    if (isCrd(object)) return { ...object, spec: (own.get(name) ?? object).spec };
    if (object.kind === 'Deployment' && versions[name]) {
      for (const container of records(record(record(record(object.spec).template).spec).containers)) {
        container.image = `ghcr.io/fluxcd/${name}:${versions[name]}`;
      }
    }
    return object;
  });
}
