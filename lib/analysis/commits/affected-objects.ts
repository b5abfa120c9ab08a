/** A commit affects whatever builds a file that it changed, then whatever that changes in turn. */
import { parseInventoryId } from '../../flux/inventory-id';
import { fluxKind, isApplier } from '../../flux/kinds';
import type { FluxObject } from '../../flux/object';
import { refKey, sameRef } from '../../flux/ref';
import { groupBy } from '../../formats/collections';
import { MINUTE, msOrNull } from '../../formats/time';
import { type Build, buildOf, joinPath } from '../lag/build-inputs';
import { storedAtOf } from '../lag/fetch-log';
import { type Input, narrowed, neighboursIn, troubleSince } from '../lag/inputs';
import { hasArtifact, hasRunSpec, SECOND } from '../lag/runs';
import type { Entry } from '../view/entry';
import type { UnreadyWorkload } from '../workloads/workloads';
import type { CommitAtSource } from './commit-at-source';
import type { CommitSearch } from './commit-search';

/** One way in which a commit reaches an object. */
export interface Affected {
  entry: Entry;
  at: CommitAtSource;
  /** Null where it only may. */
  affected: true | null;
  /** Whether the object has acted on the change; null where nothing shows that. */
  done: boolean | null;
  /** The first object on the way that has not passed the change on. */
  holder?: FluxObject;
  input?: Input;
}

/** A source's artifact that is stored later than this after a change to its spec is no result of that change. */
const FETCH_MS = 10 * MINUTE;
/** Each kind has a watch of its own, so an owner's Ready may be heard before the change that it made. */
const WATCH_LAG_MS = 3 * SECOND;

const placeOf = ({ tool, path }: Build): string => `${tool} ${joinPath('', path)}`;

export class AffectedObjects {
  /** By the object's key. */
  readonly found = new Map<string, Affected[]>();
  /** Kustomizations and releases that read the repository, whether or not the commit affects them. */
  readonly readers: Affected[] = [];
  private readonly inputs = new Map<string, Input[]>();
  private readonly sources: Map<string, CommitAtSource>;
  private existing: Set<string> | undefined;

  constructor(
    private readonly cluster: string,
    sources: CommitAtSource[],
    private readonly search: CommitSearch,
  ) {
    this.sources = new Map(sources.map((at) => [at.source.key, at]));
    const configReaders: Affected[] = [];
    const neighbours = neighboursIn(search.fleet);
    for (const entry of sources.length > 0 ? search.fleet.entries(cluster) : []) {
      const inputs = search.inputs
        .of(entry.object, neighbours)
        .filter(({ source }) => this.sources.has(refKey(source)));
      this.inputs.set(entry.key, inputs);
      for (const input of inputs) this.readInput(entry, input, configReaders);
    }
    const byOwner = groupBy(
      configReaders,
      ({ input }) => input?.hops.slice(-1).map(({ object }) => refKey(object)) ?? [],
    );
    // A map's iterator also visits what is added meanwhile.
    for (const [key, [first]] of this.found) {
      if (!first) continue;
      for (const child of search.fleet.children(first.entry.object)) this.followChild(first, child);
      for (const reader of byOwner.get(key) ?? []) this.followConfig(reader);
      if (first.entry.object.source) this.followReaders(first.entry);
    }
  }

  /** The workloads that the commit changed, and that have not rolled out. */
  workloadsOf({ entry, at }: Affected): UnreadyWorkload[] {
    const applied = this.search.deliveryTo(this.cluster)?.applied;
    return (entry.workloads?.unready ?? []).filter((workload) => {
      // Pods that come and go after the rollout are not the commit's.
      if (!workload.newSpec && (!at.live || (applied && workload.state !== 'failed'))) return false;
      const builds = this.manifestBuilds(entry, workload);
      if (workload.appliedAt === null && at.touches(builds) === false) return false;
      return this.isItsChange(at, entry, msOrNull(workload.appliedAt ?? workload.since), builds);
    });
  }

  /** A Flux object that an owner has just applied may not have been heard of yet. */
  hasUnseenChild({ entry, at }: Affected): boolean {
    if (!at.live || this.search.deliveryTo(this.cluster)?.applied || entry.object.remote) return false;
    return (entry.object.inventory ?? []).some((id) => {
      const item = id.includes('.fluxcd.') ? parseInventoryId(id) : null;
      return (
        item &&
        fluxKind(item.kind)?.group === item.group &&
        this.search.fleet.isMissing({ ...item, cluster: this.cluster })
      );
    });
  }

  private add(affected: Affected): void {
    const { entry, at } = affected;
    const isRead = affected.input?.via === 'artifact';
    // What was created after the source had moved on had no part in the commit's delivery.
    const isLater = isRead && !at.live && (msOrNull(entry.object.createdAt) ?? 0) > (at.passedAt ?? 0);
    if ((entry.object.deletedAt && !isRead) || (isLater && at.closed)) return;
    const known = this.found.get(entry.key);
    const kept = isLater ? { ...affected, done: affected.done || null } : affected;
    if (known) known.push(kept);
    else this.found.set(entry.key, [kept]);
  }

  private readInput(entry: Entry, input: Input, configReaders: Affected[]): void {
    const at = this.sources.get(refKey(input.source)) as CommitAtSource;
    const { via, builds, hops, current } = input;
    if (via === 'artifact' && !isApplier(entry.object.kind)) return;
    const touched = at.touches(builds);
    if (via === 'manifest' && !touched) return;

    const changedSince = (msOrNull(entry.object.appliedAt) ?? 0) >= (at.since ?? Number.POSITIVE_INFINITY);
    const holder = hops.find(({ revision }) => at.includes(revision) !== true)?.object;
    const needsSpec = via === 'manifest' && at.live && !current;
    const unheard = via === 'manifest' && !changedSince && this.hasJustRun(hops.at(-1)?.object, at);
    const done = needsSpec || unheard ? false : at.isIn(input, builds);
    // An owner that fails half-way may have applied the manifest all the same.
    const affected = {
      entry,
      at,
      affected: touched || null,
      done,
      input,
      ...(!(needsSpec && changedSince) && { holder }),
    };
    if (via === 'artifact') this.readers.push(affected);
    if (via === 'config' && !touched) configReaders.push(affected);
    else if (touched !== false || at.leadsToTouched(input.revision, builds, (build) => this.exists(build)))
      this.add(affected);
  }

  private hasJustRun(owner: FluxObject | undefined, at: CommitAtSource): boolean {
    const ago = this.search.now - (msOrNull(owner?.statusAt) ?? 0);
    return at.live && !this.search.deliveryTo(this.cluster)?.applied && Math.abs(ago) < WATCH_LAG_MS;
  }

  private exists(build: Build): boolean {
    const all = (): Build[] =>
      [...this.search.fleet.entries(this.cluster)].flatMap(({ object }) => buildOf(object) ?? []);
    this.existing ??= new Set(all().map(placeOf));
    return this.existing.has(placeOf(build));
  }

  /** What in git makes one of an owner's objects; null where that cannot be told. */
  private manifestBuilds({ key, object }: Entry, manifest: { kind: string; name: string }): Build[] | null {
    const inputs = (this.inputs.get(key) ?? []).filter(({ via }) => via === 'artifact');
    if (!object.kustomization || inputs.length === 0 || inputs.some(({ builds }) => !builds)) return null;
    return narrowed(
      inputs.flatMap(({ builds }) => builds ?? []),
      manifest,
    );
  }

  /** Whether a change that an affected owner made at this time is the commit's. The cluster knows, where git may not. */
  private isItsChange(at: CommitAtSource, owner: Entry, time: number | null, builds: Build[] | null): boolean {
    if (time === null || at.since === null || time < at.since - (at.since % SECOND)) return false;
    const inItsTime = time < (at.passedAt ?? Number.POSITIVE_INFINITY);
    if (at.touches(builds)) return at.live || inItsTime || !at.laterTouches(builds);
    // A variable or a patch from the owner's own spec can change any of its objects.
    const mayChangeAny = this.found.get(owner.key)?.some(({ input }) => input?.via !== 'artifact');
    return (at.live || inItsTime) && ((mayChangeAny && inItsTime) || !at.anyTouches(builds));
  }

  private followChild({ entry: owner, at }: Affected, child: Entry): void {
    const since = troubleSince(child);
    const changedAt = msOrNull(child.object.appliedAt) ?? since;
    const isKnown = this.found.get(child.key)?.some(({ input }) => input?.via === 'manifest');
    if (child === owner || isKnown || !this.isItsChange(at, owner, changedAt, this.manifestBuilds(owner, child.object)))
      return;
    this.add({
      entry: child,
      at,
      affected: child.object.appliedAt ? true : null,
      done: hasRunSpec(child.object, since),
    });
  }

  private followConfig(reader: Affected): void {
    const { at, input } = reader;
    const owner = input?.hops.at(-1)?.object;
    const entry = owner && this.search.fleet.get(owner);
    if (!input?.config || !entry || (!input.config.exact && at.touches(input.builds) === false)) return;
    if (!this.isItsChange(at, entry, input.config.from, input.builds)) return;
    this.add({ ...reader, affected: input.config.exact || null, done: input.current && reader.done });
  }

  /** A source whose spec the commit changed, as by a new tag, brings its readers a new artifact. */
  private followReaders(source: Entry): void {
    const ways = this.found.get(source.key) ?? [];
    const { at } = ways[0] as Affected;
    const { object } = source;
    const done = ways.every((way) => way.done);
    const changedAt = Math.max(msOrNull(object.appliedAt) ?? 0, at.since ?? 0) - SECOND;
    const after = (storedAtOf(object) ?? 0) - changedAt;
    if (
      done &&
      object.source?.storedAt &&
      (after < 0 || (after > FETCH_MS && !this.search.deliveryTo(this.cluster)?.open))
    )
      return;
    if (done && object.static) return;
    const { get } = neighboursIn(this.search.fleet);
    for (const reader of this.search.fleet.dependents(object)) {
      const { sourceRef, source: fields } = reader.object;
      const reads = [sourceRef, ...(fields?.copies.map(({ ref }) => ref) ?? [])].some(
        (ref) => ref && sameRef(ref, object),
      );
      if (!reads || !(fields || isApplier(reader.object.kind))) continue;
      const holder = done ? undefined : (ways.find((way) => way.holder && !way.done)?.holder ?? object);
      this.add({
        entry: reader,
        at,
        affected: done || null,
        done: done && hasArtifact(reader.object, object, get),
        holder,
      });
    }
  }
}
