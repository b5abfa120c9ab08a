import type { Views } from '../../access/filtered-fleet-views';
import { covered } from '../../api/covers';
import { HistoryFilter } from '../../api/history';
import { Handover, HandoverQuery, Statistics } from '../../api/history-reports';
import { DAY, HOUR } from '../../formats/time';
import type { History } from '../../history/history';
import { handoverOf } from '../../history/read/handover';
import { boundedRange } from '../../history/read/period';
import { type CommitTime, statisticsOf } from '../../history/read/statistics';
import { Reply } from '../../http/messages';
import { get } from '../route';
import { historyCovers } from './read-history';

export const reportRoutes = (history: History, views: Views, commitTime: CommitTime) => [
  get('/api/v1/history/handover', {
    summary: 'Incidents, deliveries, suspensions and actions of a period; the last 12 hours by default',
    query: HandoverQuery,
    response: covered(Handover),
    async handle({ viewer, query }) {
      const range = boundedRange(query, Date.now(), 12 * HOUR);
      const handover = await handoverOf(history.reader(viewer), query, range, await views.open(viewer, query.to));
      if (query.format === 'json') return handover;
      return new Reply(200, { 'content-type': 'text/markdown; charset=utf-8' }, handover.markdown);
    },
  }),
  get('/api/v1/history/figures', {
    summary: 'For each cluster: time from commit to applied, time to recover, and what fails most; 30 days by default',
    query: HistoryFilter,
    response: covered(Statistics),
    async handle({ viewer, query }) {
      const range = boundedRange(query, Date.now(), 30 * DAY);
      const statistics = await statisticsOf(history.reader(viewer), query, range, commitTime);
      return { ...statistics, covers: historyCovers(views.live(viewer), query) };
    },
  }),
];
