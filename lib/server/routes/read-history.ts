import { coversOf } from '../../analysis/view/covers';
import type { FleetView } from '../../analysis/view/fleet-view';
import type { Covers } from '../../api/covers';
import type { HistoryFilter } from '../../api/history';
import { outageOf } from '../../db/describe-failure';
import { badParameter, HttpError } from '../../http/errors';
import type { Route } from '../route';

/** A route of history: checks the period, and tells a database outage from a bug. */
export const readingHistory = <R extends Route>(route: R): R => ({
  ...route,
  async handle(context: Parameters<Route['handle']>[0]) {
    const { from, to }: HistoryFilter = context.query ?? {};
    if (from && to && Date.parse(from) > Date.parse(to)) throw badParameter('from', 'it is later than "to".');
    try {
      return await route.handle(context);
    } catch (error) {
      const cause = error instanceof HttpError ? undefined : outageOf(error);
      if (!cause) throw error;
      throw new HttpError(503, 'history-unavailable', `History cannot be read: ${cause}.`, { 'retry-after': '5' });
    }
  },
});

/** For a period that has ended, the gaps say what was not seen, and only the viewer's rights are the present ones. */
export function historyCovers(view: FleetView, filter: HistoryFilter): Covers {
  const covers = coversOf(view, filter);
  if (filter.to === undefined) return covers;
  const omissions = covers.omissions.filter(({ code }) => code !== 'unreachable' && code !== 'not-read');
  return { ...covers, omissions, staleSince: null };
}
