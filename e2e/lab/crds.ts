import { setTimeout as sleep } from 'node:timers/promises';
import { FLUX_KINDS } from '../../lib/flux/kinds';
import type { AdminRequest } from './admin-request';
import { runTool } from './binaries';

export const CRDS_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

interface CrdNames {
  group: string;
  kind: string;
  plural: string;
}

/** A CRD that accepts any content and has a status subresource. The last version is the stored one. */
export const openCrd = ({ group, kind, plural }: CrdNames, versions = ['v1']): object => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${plural}.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind, plural },
    versions: versions.map((name) => ({
      name,
      served: true,
      storage: name === versions.at(-1),
      subresources: { status: {} },
      schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
    })),
  },
});

/** Flux's own CRDs, as YAML, and schemaless ones for Flux Operator, which no package ships. */
export async function fluxCrds(): Promise<(string | object)[]> {
  const extra = 'image-reflector-controller,image-automation-controller,source-watcher';
  const stdout = await runTool('flux', ['install', '--export', '--components-extra', extra]);
  return [
    ...stdout.split(/^---$/m).filter((document) => /^kind: CustomResourceDefinition$/m.test(document)),
    ...FLUX_KINDS.filter(({ role }) => role === 'operator').map((kind) => openCrd(kind)),
  ];
}

interface Crd {
  spec: { group: string; names: { plural: string }; versions: { name: string; storage: boolean }[] };
}

/** Returns once each kind can be listed, which is a little after its CRD is established. */
export async function installCrds(request: AdminRequest, crds: (string | object)[]): Promise<void> {
  const deadline = Date.now() + 120_000;
  await Promise.all(
    crds.map(async (crd) => {
      const { spec } = await request<Crd>('POST', CRDS_PATH, crd);
      const version = spec.versions.find(({ storage }) => storage)?.name;
      for (;;) {
        try {
          return await request('GET', `/apis/${spec.group}/${version}/${spec.names.plural}?limit=1`);
        } catch (error) {
          if (Date.now() > deadline) throw error;
          await sleep(100);
        }
      }
    }),
  );
}
