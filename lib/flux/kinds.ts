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
  /** Whether its controller reads from a git server, registry, bucket or chart repository. */
  fetches?: true;
  /** What it fetches, where sources of one URL and ref can be compared: git commits or OCI digests. */
  revisions?: 'git' | 'oci';
  /** Whether its artifact is a Helm chart or an index of them, whose versions nothing applies in order. */
  charts?: true;
  /** Whether no controller reconciles it, from its first stable API version on. */
  static?: true;
  /** The labels by which it marks what it applied. Of several on one object, the lowest rank is the direct owner. */
  ownerLabel?: { prefix: string; rank: number };
}

type Row = [kind: string, plural: string, cli: string | null, overrides?: Partial<FluxKind>];

const family = (shared: Omit<FluxKind, 'kind' | 'plural' | 'cli'>, rows: Row[]): FluxKind[] =>
  rows.map(([kind, plural, cli, overrides]) => ({ ...shared, kind, plural, cli, ...overrides }));

/** Every kind that Headway collects. Versions are discovered per cluster, so a new kind needs only a row here. */
export const FLUX_KINDS: readonly FluxKind[] = [
  ...family(
    {
      group: 'source.toolkit.fluxcd.io',
      role: 'source',
      controller: 'source-controller',
      suspend: 'spec',
      fetches: true,
    },
    [
      ['GitRepository', 'gitrepositories', 'source git', { revisions: 'git' }],
      ['OCIRepository', 'ocirepositories', 'source oci', { revisions: 'oci' }],
      ['Bucket', 'buckets', 'source bucket'],
      ['HelmRepository', 'helmrepositories', 'source helm', { charts: true }],
      ['HelmChart', 'helmcharts', 'source chart', { charts: true }],
      ['ExternalArtifact', 'externalartifacts', null, { controller: null, suspend: null }],
    ],
  ),
  ...family(
    {
      group: 'source.extensions.fluxcd.io',
      role: 'source',
      controller: 'source-watcher',
      suspend: null,
      fetches: true,
    },
    [['ArtifactGenerator', 'artifactgenerators', null]],
  ),
  ...family(
    { group: 'kustomize.toolkit.fluxcd.io', role: 'applier', controller: 'kustomize-controller', suspend: 'spec' },
    [
      [
        'Kustomization',
        'kustomizations',
        'kustomization',
        { ownerLabel: { prefix: 'kustomize.toolkit.fluxcd.io', rank: 2 } },
      ],
    ],
  ),
  ...family({ group: 'helm.toolkit.fluxcd.io', role: 'applier', controller: 'helm-controller', suspend: 'spec' }, [
    ['HelmRelease', 'helmreleases', 'helmrelease', { ownerLabel: { prefix: 'helm.toolkit.fluxcd.io', rank: 1 } }],
  ]),
  ...family(
    {
      group: 'image.toolkit.fluxcd.io',
      role: 'image',
      controller: 'image-reflector-controller',
      suspend: 'spec',
      fetches: true,
    },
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
      ['Alert', 'alerts', 'alert', { static: true }],
      ['Provider', 'providers', 'alert-provider', { static: true }],
    ],
  ),
  ...family({ group: 'fluxcd.controlplane.io', role: 'operator', controller: 'flux-operator', suspend: 'annotation' }, [
    ['FluxInstance', 'fluxinstances', null, { ownerLabel: { prefix: 'fluxcd.controlplane.io', rank: 4 } }],
    ['FluxReport', 'fluxreports', null],
    ['ResourceSet', 'resourcesets', null, { ownerLabel: { prefix: 'resourceset.fluxcd.controlplane.io', rank: 3 } }],
    ['ResourceSetInputProvider', 'resourcesetinputproviders', null, { fetches: true }],
  ]),
];

const BY_KIND = new Map(FLUX_KINDS.map((entry) => [entry.kind, entry]));

export const fluxKind = (kind: string): FluxKind | undefined => BY_KIND.get(kind);

export const isSource = (kind: string): boolean => BY_KIND.get(kind)?.role === 'source';

export const isApplier = (kind: string): boolean => BY_KIND.get(kind)?.role === 'applier';

export const fetchesGit = (kind: string): boolean => BY_KIND.get(kind)?.revisions === 'git';

export const fetchesOci = (kind: string): boolean => BY_KIND.get(kind)?.revisions === 'oci';
