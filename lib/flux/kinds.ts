export interface FluxKind {
  kind: string;
  group: string;
  plural: string;
  role: 'source' | 'applier' | 'image' | 'notification' | 'operator';
  /** The Deployment that reconciles it; null where a third party does. */
  controller: string | null;
  /** How it is suspended; null where it cannot be. */
  suspend: 'spec' | 'annotation' | null;
  /** The words after `flux reconcile`, `flux suspend` and `flux get`, where the CLI knows the kind. */
  cli: string | null;
}

type Row = [kind: string, plural: string, cli: string | null, overrides?: Partial<FluxKind>];

const family = (shared: Pick<FluxKind, 'group' | 'role' | 'controller' | 'suspend'>, rows: Row[]): FluxKind[] =>
  rows.map(([kind, plural, cli, overrides]) => ({ ...shared, kind, plural, cli, ...overrides }));

/** Every kind that Headway collects. Versions are discovered per cluster, so a new kind needs only a row here. */
export const FLUX_KINDS: readonly FluxKind[] = [
  ...family({ group: 'source.toolkit.fluxcd.io', role: 'source', controller: 'source-controller', suspend: 'spec' }, [
    ['GitRepository', 'gitrepositories', 'source git'],
    ['OCIRepository', 'ocirepositories', 'source oci'],
    ['Bucket', 'buckets', 'source bucket'],
    ['HelmRepository', 'helmrepositories', 'source helm'],
    ['HelmChart', 'helmcharts', 'source chart'],
    ['ExternalArtifact', 'externalartifacts', null, { controller: null, suspend: null }],
  ]),
  ...family({ group: 'source.extensions.fluxcd.io', role: 'source', controller: 'source-watcher', suspend: null }, [
    ['ArtifactGenerator', 'artifactgenerators', null],
  ]),
  ...family(
    { group: 'kustomize.toolkit.fluxcd.io', role: 'applier', controller: 'kustomize-controller', suspend: 'spec' },
    [['Kustomization', 'kustomizations', 'kustomization']],
  ),
  ...family({ group: 'helm.toolkit.fluxcd.io', role: 'applier', controller: 'helm-controller', suspend: 'spec' }, [
    ['HelmRelease', 'helmreleases', 'helmrelease'],
  ]),
  ...family(
    { group: 'image.toolkit.fluxcd.io', role: 'image', controller: 'image-reflector-controller', suspend: 'spec' },
    [
      ['ImageRepository', 'imagerepositories', 'image repository'],
      ['ImagePolicy', 'imagepolicies', 'image policy'],
      [
        'ImageUpdateAutomation',
        'imageupdateautomations',
        'image update',
        { controller: 'image-automation-controller' },
      ],
    ],
  ),
  ...family(
    {
      group: 'notification.toolkit.fluxcd.io',
      role: 'notification',
      controller: 'notification-controller',
      suspend: 'spec',
    },
    [
      ['Receiver', 'receivers', 'receiver'],
      ['Alert', 'alerts', 'alert'],
      ['Provider', 'providers', 'alert-provider'],
    ],
  ),
  ...family({ group: 'fluxcd.controlplane.io', role: 'operator', controller: 'flux-operator', suspend: 'annotation' }, [
    ['FluxInstance', 'fluxinstances', null],
    ['FluxReport', 'fluxreports', null],
    ['ResourceSet', 'resourcesets', null],
    ['ResourceSetInputProvider', 'resourcesetinputproviders', null],
  ]),
];

const BY_KIND = new Map(FLUX_KINDS.map((entry) => [entry.kind, entry]));

export const fluxKind = (kind: string): FluxKind | undefined => BY_KIND.get(kind);

export const isSource = (kind: string): boolean => BY_KIND.get(kind)?.role === 'source';
