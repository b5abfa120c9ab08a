import type { Views } from '../../access/filtered-fleet-views';
import { noSuchEntry } from '../../access/require-entry';
import { covered } from '../../api/covers';
import { HistoryFilter } from '../../api/history';
import { CompareQuery, Comparison, FlappingList, LaneList, LaneQuery, Strip } from '../../api/history-timeline';
import { PageQuery } from '../../api/list';
import { RefParams } from '../../api/ref';
import { DAY } from '../../formats/time';
import type { History } from '../../history/history';
import { compareViews } from '../../history/read/compare-moments';
import { failingObjects, flappingOf } from '../../history/read/failing-objects';
import { boundedRange, periodOf } from '../../history/read/period';
import { laneOf, lanesOf, rankObjects } from '../../history/read/timeline-lanes';
import { pageOf } from '../../http/paging';
import { get } from '../route';
import { historyCovers } from './read-history';

export const timelineRoutes = (history: History, views: Views) => [
  get('/api/v1/history/lanes', {
    summary: "Each object's state over time, worst first; the last 24 hours by default",
    query: LaneQuery,
    response: covered(LaneList),
    async handle({ viewer, query }) {
      const [reader, range] = [history.reader(viewer), boundedRange(query, Date.now(), DAY)];
      const page = pageOf(await rankObjects(reader, query, range), query);
      return {
        ...page,
        items: await lanesOf(reader, page.items, range),
        ...(await periodOf(reader, query, range)),
        covers: historyCovers(views.live(viewer), query),
      };
    },
  }),
  get('/api/v1/history/lanes/{cluster}/{kind}/{namespace}/{name}', {
    summary: "One object's state over time; the last 24 hours by default",
    params: RefParams,
    query: HistoryFilter.pick({ from: true, to: true }),
    response: covered(Strip),
    async handle({ viewer, params: ref, query }) {
      const [reader, range] = [history.reader(viewer), boundedRange(query, Date.now(), DAY)];
      const stored = viewer.canSeeCluster(ref.cluster) && viewer.canSee(ref) ? await laneOf(reader, ref, range) : null;
      if (!stored && !views.live(viewer).get(ref)) throw noSuchEntry(views.live(viewer), ref);
      const lane = stored ?? { ...ref, segments: [], marks: [], failures: 0, flapping: false };
      const filter = { ...query, cluster: [ref.cluster] };
      return { lane, ...(await periodOf(reader, filter, range)), covers: historyCovers(views.live(viewer), filter) };
    },
  }),
  get('/api/v1/history/flapping', {
    summary: 'Objects that keep falling from ready to failed; in the last 24 hours by default',
    query: HistoryFilter.extend(PageQuery.shape),
    response: covered(FlappingList),
    async handle({ viewer, query }) {
      const [reader, range] = [history.reader(viewer), boundedRange(query, Date.now(), DAY)];
      const flapping = flappingOf(await failingObjects(reader, query, range));
      return {
        ...pageOf(flapping, query),
        ...(await periodOf(reader, query, range)),
        covers: historyCovers(views.live(viewer), query),
      };
    },
  }),
  get('/api/v1/history/compare', {
    summary: 'What differs between two moments; without `to`, between one and the present',
    query: CompareQuery,
    response: covered(Comparison),
    async handle({ viewer, query }) {
      const before = await views.open(viewer, query.from);
      const { items, ...sums } = compareViews(before, await views.open(viewer, query.to), query);
      const period = await periodOf(history.reader(viewer), query, boundedRange(query, Date.now(), 0));
      return { ...pageOf(items, query), ...sums, ...period, covers: historyCovers(views.live(viewer), query) };
    },
  }),
];
