import type { Fetch } from '../analysis/lag/fetch-log';
import { HighestChartVersions } from '../analysis/lag/highest-chart-versions';
import { lagOf } from '../analysis/lag/object-lag';
import type { RevisionOrder } from '../analysis/lag/revision-order';
import { type TrackedRef, trackedRefOf } from '../analysis/lag/tracked-ref';
import type { LagDraft } from '../analysis/permissions/mentions';
import type { Assessment, ClusterContext } from '../analysis/status/analysers';
import type { FleetView } from '../analysis/view/fleet-view';
import type { Ref } from '../api/ref';
import type { FleetBatch } from '../fleet/change-batch';
import { fluxKind } from '../flux/kinds';
import type { FluxObject } from '../flux/object';
import { refKey, toRef } from '../flux/ref';
import { commitOf, revisionId } from '../flux/revision';
import type { Mirror } from '../git/mirror';

/** Gives the fleet each object's lag, and has it asked again when something beyond the object changes that. */
export class LagAnalyser {
  private readonly followers = new Map<string, { tracked: TrackedRef; sources: Map<string, Ref> }>();
  private readonly peers = new HighestChartVersions((charts) => this.refreshSoon(charts));

  constructor(
    private readonly revisionOrder: RevisionOrder,
    private readonly mirrors: ReadonlyMap<string, Mirror>,
    private readonly remember: (fetch: Fetch) => void,
    /** Has these objects assessed again. */
    private readonly refresh: (refs: Iterable<Ref>) => void,
  ) {}

  /** Git has news of this repository, which may also be where an OCI artifact comes from. */
  gitChanged(repository: string): void {
    for (const { tracked, sources } of this.followers.values()) {
      if (tracked.type === 'git' && tracked.repository === repository) this.refresh(sources.values());
    }
  }

  observeSource(source: FluxObject, now: number): void {
    if (fluxKind(source.kind)?.charts) return;
    const tracked = trackedRefOf(source);
    const heads = (): string => (this.revisionOrder.log.order(tracked.key)?.heads ?? []).map(({ id }) => id).join();
    const before = heads();
    const fetch = this.revisionOrder.log.observe(source, now);
    if (fetch) this.remember(fetch);
    if (heads() !== before) this.refresh(this.followers.get(tracked.key)?.sources.values() ?? []);

    const mirror = tracked.type === 'git' ? this.mirrors.get(tracked.repository) : undefined;
    const commit = commitOf(source.revision);
    if (!mirror || !commit || !fetch) return;
    const atHead = mirror.head(tracked)?.sha === commit;
    if (!mirror.graph.get(commit) || (!atHead && heads() !== before)) void mirror.seek(commit);
  }

  lag(object: FluxObject, assessment: Assessment, clusterContext: ClusterContext, view: FleetView): LagDraft | null {
    if (object.source && object.kind !== 'HelmChart') this.follow(object);
    if (object.kustomization) this.breakTie(object, clusterContext);
    return lagOf(object, assessment, clusterContext, { revisionOrder: this.revisionOrder, peers: this.peers, view });
  }

  private follow(source: FluxObject): void {
    const tracked = trackedRefOf(source);
    const followers = this.followers.get(tracked.key) ?? { tracked, sources: new Map<string, Ref>() };
    this.followers.set(tracked.key, followers);
    followers.sources.set(refKey(source), toRef(source));
  }

  /** What a Kustomization has applied or tried, its source held before what it holds now. */
  private breakTie({ sourceRef, revision, kustomization }: FluxObject, clusterContext: ClusterContext): void {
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

  /** Forgets the sources that are gone, and counts again for those with a new reader. */
  afterBatch({ entries }: FleetBatch, view: FleetView): void {
    for (const { before, after, forgotten } of entries) {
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
