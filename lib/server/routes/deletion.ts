import type { Views } from '../../access/filtered-fleet-views';
import type { ScanResults } from '../../analysis/deletion/cascading-deletion';
import { outlineChains } from '../../analysis/deletion/chain-steps';
import { previewRemoval, readsForRemoval } from '../../analysis/deletion/removal-preview';
import type { Deletions, FleetView } from '../../analysis/view/fleet-view';
import {
  ChainList,
  ChainQuery,
  type Coverage,
  DeletionQuery,
  LeftoverList,
  LeftoverQuery,
  PruneOffList,
  TerminatingList,
} from '../../api/deletion';
import type { Ref } from '../../api/ref';
import { RemovalPreview, RemovalQuery } from '../../api/removal';
import type { May } from '../../evidence/cluster-reader';
import { keptByHelm } from '../../evidence/kept-by-helm';
import { accountsExist } from '../../evidence/service-accounts';
import type { Clusters } from '../../fleet/collector/clusters';
import { describeRef, parseRefKey, refKey, toRef } from '../../flux/ref';
import { badParameter, notFound } from '../../http/errors';
import { pageOf } from '../../http/paging';
import { get } from '../route';

type Filter = Partial<Pick<Ref, 'cluster' | 'kind' | 'namespace'>>;

/** Marks are not kept in history. */
const NO_SCAN_RESULTS: ScanResults = { isScanned: () => false, appliedBy: () => [], labelled: () => undefined };

const matches = (ref: Ref, { kind, namespace }: Filter): boolean =>
  (!kind || ref.kind.toLowerCase() === kind.toLowerCase()) && (namespace === undefined || ref.namespace === namespace);

const clustersOf = (view: FleetView, { cluster }: Filter): string[] =>
  view.clusters().flatMap(({ name }) => (!cluster || name === cluster ? name : []));

const collect = <T extends Ref>(view: FleetView, filter: Filter, part: (deletions: Deletions) => T[]): T[] =>
  clustersOf(view, filter).flatMap((name) => part(view.deletions(name)).filter((item) => matches(item, filter)));

export function deletionRoutes(views: Views, scans: ScanResults & { coverage(): Coverage[] }, clusters: Clusters) {
  function coverageOf(view: FleetView, filter: Filter): Coverage[] {
    const shown = new Set(view.at === null ? clustersOf(view, filter) : []);
    return scans.coverage().filter(({ cluster }) => shown.has(cluster));
  }

  return [
    get('/api/v1/terminating', {
      summary: 'Objects of any kind that are being deleted, the stuck first, with what holds them',
      query: DeletionQuery,
      response: TerminatingList,
      async handle({ query, viewer }) {
        const view = await views.open(viewer, query.at);
        const items = collect(view, query, ({ terminating }) => terminating);
        items.sort((a, b) => Number(b.stuck) - Number(a.stuck) || a.since.localeCompare(b.since));
        return { ...pageOf(items, query), coverage: coverageOf(view, query) };
      },
    }),
    get('/api/v1/terminating/chains', {
      summary: 'Terminating objects as chains, from what was deleted down to what holds it',
      query: ChainQuery,
      response: ChainList,
      async handle({ query, viewer }) {
        const view = await views.open(viewer, query.at);
        const chains = outlineChains(
          collect(view, query, ({ terminating }) => terminating),
          query.object,
        );
        return { ...pageOf(chains, query), coverage: coverageOf(view, query) };
      },
    }),
    get('/api/v1/leftovers', {
      summary: 'Objects that Flux applied and no longer manages',
      query: LeftoverQuery,
      response: LeftoverList,
      async handle({ query, viewer }) {
        const view = await views.open(viewer, query.at);
        const items = collect(view, query, ({ leftovers }) => leftovers);
        const wanted = query.object ? items.findIndex((item) => refKey(item) === query.object) : -1;
        if (wanted > 0) items.unshift(...items.splice(wanted, 1));
        return { ...pageOf(items, query), coverage: coverageOf(view, query) };
      },
    }),
    get('/api/v1/prune-off', {
      summary: 'Kustomizations that leave behind what is removed from git',
      query: DeletionQuery.omit({ kind: true }),
      response: PruneOffList,
      version: views.version,
      async handle({ query, viewer }) {
        const view = await views.open(viewer, query.at);
        const refs: Ref[] = [];
        for (const { object } of view.entries(query.cluster || undefined)) {
          if (object.kustomization?.prune === false && matches(object, query)) refs.push(toRef(object));
        }
        return pageOf(refs, query);
      },
    }),
    get('/api/v1/removal', {
      summary: 'What deleting some Flux objects would do, and a safe order. Nothing is changed',
      query: RemovalQuery,
      response: RemovalPreview,
      async handle({ query, viewer }) {
        const view = await views.open(viewer, query.at);
        const targets = [...new Set(query.target)].map((key) => {
          const ref = parseRefKey(key);
          if (!ref?.namespace) throw badParameter('target', 'expected cluster/Kind/namespace/name.');
          const entry = view.get(ref);
          if (!entry) throw notFound(`${describeRef(ref)} on ${ref.cluster}`);
          return entry.object;
        });
        const marks = view.at === null ? scans : NO_SCAN_RESULTS;
        const { accounts, releases } = readsForRemoval(view, marks, view.at === null ? targets : []);
        const may: May = (right) => viewer.may(right);
        const read = await Promise.all([accountsExist(clusters, may, accounts), keptByHelm(clusters, may, releases)]);
        const preview = previewRemoval(view, marks, targets, (ref) => viewer.canSee(ref), ...read);
        const partial = {
          code: 'partial',
          summary: 'Objects that you may not see are left out, dependents among them.',
        };
        return viewer.seesAll ? preview : { ...preview, warnings: [...preview.warnings, partial] };
      },
    }),
  ];
}
