import semver from 'semver';
import { type JsonObject, number, record, text } from '../../formats/json';
import { type KubeObject, sha256 } from '../cluster';
import type { SourceRevisionRef } from '../controllers/flux-api';
import { deployment, service } from './manifests';

interface RenderInput {
  name: string;
  namespace: string;
  chartName: string;
  chartVersion: string;
  appVersion: string;
  values: JsonObject;
}

type Render = (release: RenderInput) => KubeObject[];

interface PublishedChart {
  chart: string;
  version: string;
  appVersion?: string;
  render?: Render;
}

interface OciArtifact {
  tag?: string;
  digest: string;
  origin?: string;
}

/** A Deployment and a Service, with the usual `image`, `replicaCount` and `service.type` values. */
const renderWebApp: Render = ({ name, namespace, chartName, appVersion, values }) => {
  const id = `${namespace}/${name.replaceAll('.', '-')}`;
  const image = record(values.image);
  const repository = text(image.repository) ?? `registry.example.com/${chartName}`;
  const type = text(record(values.service).type);
  return [
    service(id, type ? { type } : {}),
    deployment(id, `${repository}:${text(image.tag) ?? appVersion}`, { replicas: number(values.replicaCount) ?? 1 }),
  ];
};

/** The highest known version in the range. A range always holds its own lowest version, so nothing need be published. */
export function pickVersion(range: string | undefined, known: string[]): string {
  if (range && semver.valid(range)) return range;
  const wanted = semver.validRange(range ?? '*') ?? '*';
  const lowest = semver.minVersion(wanted)?.version;
  return semver.maxSatisfying(known, wanted) ?? (!lowest || lowest === '0.0.0' ? '1.0.0' : lowest);
}

/** Every chart repository and OCI registry at once. */
export class Registry {
  /** What a chart renders unless it was published with templates of its own. */
  defaultRender: Render = renderWebApp;
  private readonly charts: PublishedChart[] = [];
  /** How many charts had been published when each index was fetched. */
  private readonly indexes = new Map<string, number>();
  private readonly artifacts = new Map<string, OciArtifact[]>();

  /** A HelmChart sees the version once its HelmRepository has fetched the index again. */
  publishChart(chart: string, version: string, details: Pick<PublishedChart, 'appVersion' | 'render'> = {}): void {
    this.charts.push({ chart, version, ...details });
  }

  /** Pushes, or moves, a tag. `origin` is the git revision that it was built from. Returns the digest. */
  pushArtifact(url: string, tag: string, origin?: string): string {
    const earlier = this.artifacts.get(url) ?? [];
    const digest = `sha256:${sha256(`${url}:${tag}#${earlier.length}`)}`;
    this.artifacts.set(url, [...earlier, { tag, digest, origin }]);
    return digest;
  }

  artifact(url: string, ref: SourceRevisionRef): OciArtifact {
    const pushed = this.artifacts.get(url) ?? [];
    if (ref.digest) return { digest: ref.digest, origin: pushed.find(({ digest }) => digest === ref.digest)?.origin };
    const tags = pushed.flatMap(({ tag }) => tag ?? []);
    const tag = ref.semver ? pickVersion(ref.semver, tags) : (ref.tag ?? 'latest');
    return pushed.findLast((each) => each.tag === tag) ?? { tag, digest: `sha256:${sha256(`${url}:${tag}`)}` };
  }

  indexRevision(url: string): string {
    const revision = `sha256:${sha256(`${url}#${this.charts.length}`)}`;
    this.indexes.set(revision, this.charts.length);
    return revision;
  }

  chartVersion(chart: string, range: string | undefined, indexRevision = ''): string {
    const listed = this.charts.slice(0, this.indexes.get(indexRevision)).filter((each) => each.chart === chart);
    return pickVersion(
      range,
      listed.map(({ version }) => version),
    );
  }

  appVersion(chart: string, chartVersion: string): string {
    const [version = ''] = chartVersion.split('+');
    return this.charts.findLast((each) => each.chart === chart && each.version === version)?.appVersion ?? version;
  }

  /** A version without templates of its own takes those of the chart's latest version that has some. */
  render(release: RenderInput): KubeObject[] {
    const templated = this.charts.filter(({ chart, render }) => chart === release.chartName && render);
    const exact = templated.findLast(({ version }) => version === release.chartVersion.split('+')[0]);
    return ((exact ?? templated.at(-1))?.render ?? this.defaultRender)(release);
  }
}
