import { CHECK_TITLES } from '../../analysis/status/checks/registry';
import type { FeedCategory, HistoryItem } from '../../api/history';
import { isSource } from '../../flux/kinds';
import { describeRef } from '../../flux/ref';
import { labelRevision } from '../../flux/revision';
import { plural } from '../../formats/plural';
import { RECREATED_BY_MOVE } from '../record/recreated-by-move';

const HAPPENED: Partial<Record<FeedCategory, [one: string, many?: string]>> = {
  failed: ['failed'],
  blocked: ['became blocked'],
  recovered: ['recovered'],
  suspended: ['was suspended', 'were suspended'],
  resumed: ['was resumed', 'were resumed'],
  updated: ['was updated', 'were updated'],
  slow: ['began an unusually long reconcile'],
  unknown: ['went to an unknown state'],
  discovered: ['was first seen', 'were first seen'],
  created: ['was created', 'were created'],
  terminating: ['began terminating'],
  deleted: ['was deleted', 'were deleted'],
  stuck: ['got stuck terminating'],
  released: ['finished terminating'],
  unreachable: ['became unreachable'],
  reconnected: ['answered again'],
};

const FOUND: Partial<Record<FeedCategory, string>> = {
  failed: 'failing',
  blocked: 'blocked',
  stuck: 'stuck terminating',
};
const LONG_BEFORE_MS = 60_000;

/** Trouble that was already there when Headway first looked did not begin at that moment. */
const beganEarlier = ({ previous, since, at }: HistoryItem): boolean =>
  previous === null && since !== null && Date.parse(at) - Date.parse(since) > LONG_BEFORE_MS;

/** A line of the feed in one sentence, given one of its rows and how many there are. */
export function titleOf(category: FeedCategory, first: HistoryItem, size: number): string {
  const outage = first.type === 'outage';
  const one = outage ? first.cluster : describeRef(first);
  const who = size === 1 ? one : plural(size, outage ? 'cluster' : 'object');
  if (first.action?.verb === 'rollout') return `${first.actor} asked for a rollout`;
  if (category === 'action') return `${first.actor} asked for a ${first.action?.verb} of ${who}`;
  if (first.reason === RECREATED_BY_MOVE) return `A move pruned and recreated objects: ${who}`;
  const finding = category === 'warning' && CHECK_TITLES.get(first.reason ?? '');
  if (finding) return `${finding}: ${who}`;
  if (category === 'warning') return `Flux warned of ${first.reason} on ${who}`;
  if (first.type === 'incident') {
    if (category === 'recovered') return `The workloads of ${who} recovered`;
    if (beganEarlier(first)) return `${who} ${size === 1 ? 'was' : 'were'} found with a failing workload`;
    return size === 1 ? `A workload of ${who} failed` : `Workloads of ${who} failed`;
  }
  if (category === 'delivery') {
    const revision = labelRevision(first.revision ?? '');
    return size === 1 && isSource(first.kind) ? `${who} fetched ${revision}` : `${revision} reached ${who}`;
  }
  if (FOUND[category] && beganEarlier(first)) return `${who} ${size === 1 ? 'was' : 'were'} found ${FOUND[category]}`;
  const [singular, several = singular] = HAPPENED[category] ?? [category];
  return `${who} ${size === 1 ? singular : several}`;
}
