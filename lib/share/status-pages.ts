import { LRUCache } from 'lru-cache';
import { markUnchecked } from '../access/mark-unchecked';
import type { Viewer } from '../access/viewer';
import { overviewOf } from '../analysis/overview/overview';
import { uncheckedVerdict } from '../analysis/overview/verdict';
import { filterForViewer } from '../analysis/permissions/filter-for-viewer';
import type { Permissions } from '../analysis/permissions/permissions';
import type { FleetView } from '../analysis/view/fleet-view';
import type { CommitProgress } from '../api/commit';
import type { Coverage } from '../api/deletion';
import type { SharedStatus } from '../api/share';
import type { History } from '../history/history';
import { commitLinkView } from './commit-link-view';
import { timelineOf } from './link-history';
import { linkViewOf } from './link-view';
import { publicMessage } from './public-message';
import type { Link, StoredLink } from './shares';
import { clusterRow, incidentRow, objectRows, type Wording } from './status-page-rows';

/** However many people have a link open, its page is worked out this often at most. */
const REUSE_MS = 1000;

export interface StatusSources {
  view(viewer: Viewer): FleetView;
  history: Pick<History, 'list'>;
  scans(): Coverage[];
  progress(view: FleetView, sha: string): Promise<CommitProgress>;
}

/** A cluster's warnings are about Headway's own connection, and the verdict would quote them. */
function scoped(makerView: FleetView, permissions: Permissions): FleetView {
  const view = filterForViewer(makerView, permissions);
  const clusters = view.clusters().map((cluster) => ({ ...cluster, warnings: [] }));
  return { ...view, clusters: () => clusters };
}

/** Works out what a status link shows: its scope, within what its maker may see. */
export class StatusPages {
  private readonly recent = new LRUCache<string, Promise<SharedStatus>>({ max: 500, ttl: REUSE_MS });

  constructor(private readonly sources: StatusSources) {}

  live(link: StoredLink, maker: Viewer): Promise<SharedStatus> {
    const key = `${link.id} ${maker.key}`;
    const page = this.recent.get(key) ?? this.compose(link, maker);
    if (!this.recent.has(key)) this.recent.set(key, page);
    return page;
  }

  async compose({ subject, mode, note, expiresAt, messages }: Link, maker: Viewer): Promise<SharedStatus> {
    const { scope, title } = subject;
    const makerView = this.sources.view(maker);
    const linkView = scope.commit
      ? commitLinkView(await this.sources.progress(makerView, scope.commit))
      : linkViewOf(makerView, subject, maker, this.sources.scans());
    const now = Date.now();
    const view = scoped(makerView, linkView.permissions);
    // Which clusters a commit concerns is among what could not be checked.
    const unchecked = maker.unchecked?.filter((name) => scope.commit || linkView.permissions.canSeeCluster(name)) ?? [];
    const overview = markUnchecked(overviewOf(view, now), unchecked);
    const servers = messages ? makerView.clusters() : [];
    const wording: Wording = { makerView, message: (text) => (messages && text ? publicMessage(text, servers) : null) };
    const incidents = overview.incidents.items.map((incident) => incidentRow(incident, wording));
    const entries = overview.clusters.flatMap(({ name }) => [...view.entries(name)]);
    const verdict = linkView.verdict(overview);
    return {
      title: linkView.title ?? title,
      note,
      mode,
      at: new Date(now).toISOString(),
      expiresAt,
      verdict: unchecked.length > 0 ? uncheckedVerdict(verdict) : verdict,
      clusters: overview.clusters.map(clusterRow).map((row) => linkView.cluster?.(row) ?? row),
      incidents,
      objects: objectRows(entries, wording, incidents),
      counts: overview.counts,
      total: overview.total,
      timeline: await timelineOf(this.sources.history, maker, scope, linkView.permissions),
    };
  }
}
