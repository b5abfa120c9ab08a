import { isDeepStrictEqual } from 'node:util';
import { configsOf, versionOf } from '../analysis/lag/config-changes';
import type { Fetch } from '../analysis/lag/fetch-log';
import { HighestChartVersions } from '../analysis/lag/highest-chart-versions';
import { lagOf } from '../analysis/lag/input-lag';
import { Inputs } from '../analysis/lag/inputs';
import type { RevisionOrder } from '../analysis/lag/revision-order';
import { type TrackedRef, trackedRefOf } from '../analysis/lag/tracked-ref';
import { lagMatters } from '../analysis/overview/cluster-counts';
import type { LagDraft } from '../analysis/permissions/mentions';
import type { AssessedContext, Assessment } from '../analysis/status/analysers';
import type { Entry } from '../analysis/view/entry';
import type { FleetView } from '../analysis/view/fleet-view';
import type { Ref } from '../api/ref';
import type { FleetBatch } from '../fleet/change-batch';
import { fluxKind } from '../flux/kinds';
import type { FluxObject } from '../flux/object';
import { refKey, toRef } from '../flux/ref';
import { commitOf, revisionId } from '../flux/revision';
import { reachable } from '../formats/collections';
import type { JsonObject } from '../formats/json';
import type { Mirror } from '../git/mirror';
import { AppliedConfigs } from './applied-configs';

export interface LagHost {
  view(): FleetView;
  /** Has these objects assessed again. */
  refresh(refs: Iterable<Ref>): void;
  fetched(fetch: Fetch): void;
  readMetadata(config: Ref): Promise<JsonObject>;
}

/** Gives the fleet each object's lag, and has it asked again when something beyond the object changes that. */
export class LagAnalyser {
  private readonly followers = new Map<string, { tracked: TrackedRef; sources: Map<string, Ref> }>();
  private readonly peers = new HighestChartVersions((charts) => this.refreshSoon(charts));

  private readonly configs: AppliedConfigs;
  readonly inputs: Inputs;

  constructor(
    private readonly revisionOrder: RevisionOrder,
    private readonly mirrors: ReadonlyMap<string, Mirror>,
    private readonly host: LagHost,
  ) {
    this.configs = new AppliedConfigs(host.readMetadata, (config) =>
      this.refreshEntries(host.view().dependents(config)),
    );
    this.inputs = new Inputs(revisionOrder, this.configs);
  }

  /** Git has news of this repository, which may also be where an OCI artifact comes from. */
  gitChanged(repository: string): void {
    const view = this.host.view();
    for (const { tracked, sources } of this.followers.values()) {
      if (tracked.type !== 'git' || tracked.repository !== repository) continue;
      this.refresh(sources.values());
      const readers = reachable(
        [...sources.values()].flatMap((ref) => view.get(ref) ?? []),
        ({ object }) => (object.source ? view.dependents(object) : []),
      );
      for (const owner of readers) {
        const isUnsettled = ({ resource }: Entry): boolean => resource.status !== 'ready' || lagMatters(resource);
        this.refreshEntries(
          this.reachedThrough(owner.object).filter((each) => isUnsettled(owner) || isUnsettled(each)),
        );
      }
    }
  }

  observe(object: FluxObject, now: number): void {
    if (object.source) this.observeSource(object, now);
    if (!object.inventory) return;
    this.configs.add(object);
    // Readers are assessed with the owner, so that there is no moment at which both look current.
    const before = this.host.view().get(object)?.object;
    if (before && versionOf(before) + before.revision === versionOf(object) + object.revision) return;
    this.refreshEntries(configsOf(object).flatMap((config) => this.host.view().dependents(config)));
  }

  /** The objects that a commit reaches through what this one applies. */
  private reachedThrough(owner: FluxObject): Entry[] {
    const view = this.host.view();
    const children = owner.kustomization && this.mirrors.size > 0 ? view.children(owner) : [];
    return [...children, ...configsOf(owner).flatMap((config) => view.dependents(config))];
  }

  private refresh(refs: Iterable<Ref>): void {
    this.host.refresh(refs);
  }

  private refreshEntries(entries: Entry[]): void {
    this.refresh(entries.map(({ object }) => object));
  }

  private observeSource(source: FluxObject, now: number): void {
    if (fluxKind(source.kind)?.charts) return;
    const tracked = trackedRefOf(source);
    const heads = (): string => (this.revisionOrder.log.order(tracked.key)?.heads ?? []).map(({ id }) => id).join();
    const before = heads();
    const fetch = this.revisionOrder.log.observe(source, now);
    if (heads() !== before) this.refresh(this.followers.get(tracked.key)?.sources.values() ?? []);

    const mirror = tracked.type === 'git' ? this.mirrors.get(tracked.repository) : undefined;
    const commit = commitOf(source.revision);
    if (!fetch) return;
    const atHead = mirror?.head(tracked)?.sha === commit;
    if (mirror && commit && (!mirror.graph.get(commit) || (!atHead && heads() !== before))) void mirror.seek(commit);
    this.host.fetched(fetch);
  }

  lag(object: FluxObject, assessment: Assessment, clusterContext: AssessedContext): LagDraft | null {
    if (object.source && object.kind !== 'HelmChart') this.follow(object);
    if (object.kustomization) this.breakTie(object, clusterContext);
    const { revisionOrder, peers, inputs } = this;
    return lagOf(object, assessment, clusterContext, { revisionOrder, peers, inputs, view: this.host.view() });
  }

  private follow(source: FluxObject): void {
    const tracked = trackedRefOf(source);
    const followers = this.followers.get(tracked.key) ?? { tracked, sources: new Map<string, Ref>() };
    this.followers.set(tracked.key, followers);
    followers.sources.set(refKey(source), toRef(source));
  }

  /** What a Kustomization has applied or tried, its source held before what it holds now. */
  private breakTie({ sourceRef, revision, kustomization }: FluxObject, clusterContext: AssessedContext): void {
    const source = sourceRef && clusterContext.get(sourceRef);
    const order = source && this.revisionOrder.log.order(trackedRefOf(source).key);
    if (!source?.revision || !order || order.heads.length < 2) return;
    const held = revisionId(source.revision);
    const history = kustomization?.history ?? [];
    // A Kustomization can be heard of before its source is, so only what it did before that fetch counts.
    const before = history.filter(({ lastReconciled: at }) => at !== null && at <= (source.source?.storedAt ?? ''));
    const earlier = history.length > 0 ? before.map((entry) => entry.revision) : [revision];
    const broken = earlier.filter((each) => each !== null && order.breakTie(revisionId(each), held));
    if (broken.length > 0)
      this.refreshSoon([...(this.followers.get(trackedRefOf(source).key)?.sources.values() ?? [])]);
  }

  /** Not from inside an assessment, where it would not reach what reads from them. */
  private refreshSoon(refs: Ref[]): void {
    queueMicrotask(() => this.refresh(refs));
  }

  /** Forgets what is gone, and has the objects assessed again whose lag follows from another's. */
  afterBatch({ entries }: FleetBatch): void {
    const view = this.host.view();
    for (const { before, after, forgotten } of entries) {
      if (before?.object.inventory && before.object !== after?.object)
        this.configs.remove(before.object, view.get(before.object)?.object);
      const matters = [before, after].some((entry) => entry && lagMatters(entry.resource));
      if (after && matters && !isDeepStrictEqual(before?.resource.lag, after.resource.lag))
        this.refreshEntries(this.reachedThrough(after.object));
      // A source's relevant commits are those of all that reads it.
      const source = !before && after?.object.kustomization ? after.object.sourceRef : null;
      if (source && view.get(source)?.resource.lag?.commits) this.refresh([source]);
      if (!before?.object.source || before.object === after?.object) continue;
      if (before.object.kind === 'HelmChart') {
        if (!after) this.peers.forget(before.object);
        continue;
      }
      const { key } = trackedRefOf(before.object);
      if (after && trackedRefOf(after.object).key === key) continue;
      if (!after && !forgotten) this.revisionOrder.log.forget(before.object);
      const sources = this.followers.get(key)?.sources;
      sources?.delete(before.key);
      if (sources?.size !== 0) continue;
      this.followers.delete(key);
      if (!forgotten) this.revisionOrder.log.forgetTrackedRef(key);
    }
  }
}
