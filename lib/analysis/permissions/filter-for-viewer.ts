import type { Ref } from '../../api/ref';
import { fluxKind } from '../../flux/kinds';
import { describeRef, isWholeCluster } from '../../flux/ref';
import { visibleDeletions } from '../deletion/visible';
import type { Entry } from '../view/entry';
import type { Deletions, FleetView } from '../view/fleet-view';
import { listingOf } from '../view/listing';
import { perCluster } from '../view/per-cluster-cache';
import { NO_DELETIONS } from '../view/snapshot';
import { type Veil, veilCluster, veilEntry } from './filter-entry';
import { ASK_SOMEONE, Discretion, type Permissions } from './permissions';

/** The same fleet, without what the viewer may not see, and without a word about it in what remains. */
export function filterForViewer(view: FleetView, permissions: Permissions): FleetView {
  // Entries are compared by identity, so each is veiled once for each version of its cluster.
  const veilOf = perCluster((_, cluster) => ({
    view,
    permissions,
    discretion: new Discretion(view, permissions, cluster),
    veiled: new Map<Entry, Entry>(),
  }));
  const veil = (entry: Entry): Entry => {
    const kept = veilOf(view, entry.resource.cluster);
    const result = kept.veiled.get(entry) ?? veilEntry(entry, kept);
    if (result !== entry) kept.veiled.set(entry, result);
    return result;
  };
  const visible = (entries: Iterable<Entry>): Entry[] => {
    const kept: Entry[] = [];
    for (const entry of entries) if (permissions.canSee(entry.resource)) kept.push(veil(entry));
    return kept;
  };
  const deletionsOf = perCluster((_, cluster) => veilDeletions(view.deletions(cluster), veilOf(view, cluster)));
  const isShown = (cluster: string): boolean => permissions.canSeeCluster(cluster);

  return {
    at: view.at,
    get version() {
      return view.version;
    },
    versionOf: (cluster) => view.versionOf(cluster),
    clusters: () =>
      view.clusters().flatMap((each) => (isShown(each.name) ? veilCluster(each, veilOf(view, each.name)) : [])),
    get(ref) {
      const entry = permissions.canSee(ref) ? view.get(ref) : undefined;
      return entry && veil(entry);
    },
    isMissing: (ref) => permissions.canSee(ref) && view.isMissing(ref),
    entries: (cluster) => (cluster === undefined || isShown(cluster) ? visible(view.entries(cluster)) : []),
    listings: () =>
      view
        .listings()
        .filter((listing) => permissions.canSee(listing))
        .map((listing) => {
          const entry = veil(listing.entry);
          return entry === listing.entry ? listing : listingOf(entry);
        }),
    dependents: (ref) => visible(view.dependents(ref)),
    children: (ref) => visible(view.children(ref)),
    deletions: (cluster) => (isShown(cluster) ? deletionsOf(view, cluster) : NO_DELETIONS),
  };
}

/** Another group's `Bucket` or `Cluster` must not pass on the right to Flux's kind, or to the cluster, of that name. */
function qualified(ref: Ref & { group?: string }): Ref {
  const owner = isWholeCluster(ref) ? '' : fluxKind(ref.kind)?.group;
  const impostor = owner !== undefined && ref.group !== undefined && ref.group !== owner;
  return impostor ? { ...ref, kind: `${ref.kind}.${ref.group}` } : ref;
}

function veilDeletions(deletions: Deletions, { permissions }: Veil): Deletions {
  const visible = visibleDeletions(deletions, (ref) => permissions.canSee(qualified(ref)));
  const leftovers = visible.leftovers.map((item) => {
    if (permissions.canSee(item.owner)) return item;
    const summary = `${describeRef(item)} was left behind by an object that you may not see.`;
    return { ...item, diagnosis: { ...item.diagnosis, summary, remedy: ASK_SOMEONE, commands: [] } };
  });
  return { ...visible, leftovers };
}
