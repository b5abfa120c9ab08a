import type { Permissions } from '../analysis/permissions/permissions';
import type { Entry } from '../analysis/view/entry';
import type { FleetView } from '../analysis/view/fleet-view';
import { WORKLOAD_WARNING } from '../analysis/workloads/failing-workloads';
import { isRollingOut, isUnchecked } from '../analysis/workloads/workloads';
import type { Coverage } from '../api/deletion';
import type { Overview, Verdict } from '../api/overview';
import type { Ref } from '../api/ref';
import type { Resource } from '../api/resource';
import type { SharedCluster } from '../api/share';
import { isWholeCluster } from '../flux/ref';
import { labelRevision } from '../flux/revision';
import { plural } from '../formats/plural';
import { isIncidentObservable } from './incident-observable';
import {
  incidentIn,
  type LinkTarget,
  membersOf,
  objectOf,
  permissionsOfMembers,
  permissionsOfScope,
} from './link-target';

/** What a kind of link covers just now, and where it words things otherwise than the overview does. */
export interface LinkView {
  permissions: Permissions;
  verdict(overview: Overview): Verdict;
  cluster?(row: SharedCluster): SharedCluster;
  title?: string;
}

const NOT_SHOWN: Verdict = { level: 'unknown', sentence: 'This no longer exists, or can no longer be shown.' };
const OUTCOME_UNKNOWN: Verdict = {
  level: 'unknown',
  sentence: 'It cannot be told just now whether this incident is over.',
};

const hasFailingWorkload = ({ warnings }: Resource): boolean => warnings.some(({ code }) => code === WORKLOAD_WARNING);

function describeObject({ resource, workloads }: Entry): string {
  const { name, cluster, status, stale, revision, lag, warnings } = resource;
  if (stale) return `${name} was last known as ${status}; ${cluster} is not being heard from.`;
  if (status === 'failed') return `${name} is failing on ${cluster}.`;
  if (hasFailingWorkload(resource)) return `A workload of ${name} is failing on ${cluster}.`;
  if (status === 'unknown') return `The state of ${name} on ${cluster} is not known.`;
  if (status !== 'ready') return `${name} is ${status} on ${cluster}.`;
  if (warnings.length > 0) return `${name} reports ready on ${cluster}, but that cannot be trusted.`;
  const at = revision ? ` at ${labelRevision(revision)}` : '';
  if (isRollingOut(workloads)) return `${name} is rolling out on ${cluster}${at}.`;
  const unchecked = isUnchecked(workloads) ? ' Its workloads are not checked.' : '';
  const behind = lag?.commits ? `, ${plural(lag.commits, 'commit')} behind` : ', which is not the newest';
  return `${name} is ready on ${cluster}${at}${lag?.behind ? behind : ''}.${unchecked}`;
}

/** What the overview lets pass in a fleet, such as a short suspension, is the whole news of one object. */
function levelOfObject({ resource, workloads }: Entry): Verdict['level'] {
  const { status, stale, warnings, lag } = resource;
  if (stale || status === 'unknown') return 'unknown';
  if (status === 'failed' || status === 'blocked' || hasFailingWorkload(resource)) return 'failing';
  if (status === 'suspended' || status === 'terminating' || warnings.length > 0 || lag?.overdue) return 'attention';
  return status === 'reconciling' || isRollingOut(workloads) || (lag?.behind && lag.relevantCommits !== 0)
    ? 'progressing'
    : 'ok';
}

function objectLinkView(makerView: FleetView, ref: Ref): LinkView {
  const entry = makerView.get(ref);
  return {
    permissions: permissionsOfScope(ref),
    verdict({ verdict }) {
      if (entry) return { level: levelOfObject(entry), sentence: describeObject(entry) };
      return verdict.level === 'empty' ? NOT_SHOWN : verdict;
    },
    cluster: (row) => (entry && row.state === 'connected' ? { ...row, level: levelOfObject(entry) } : row),
  };
}

function incidentLinkView(makerView: FleetView, subject: LinkTarget, maker: Permissions, scans: Coverage[]): LinkView {
  const { scope, members } = subject;
  const incident = incidentIn(makerView, scope.incident);
  const permissions = permissionsOfMembers([...members, ...membersOf(incident)]);
  const [root] = members;
  const unseen = !incident && !isIncidentObservable(makerView, subject, maker, scans);
  return {
    permissions,
    cluster: (row) => (unseen && row.level !== 'failing' ? { ...row, level: 'unknown' } : row),
    verdict({ verdict }) {
      if (incident || verdict.level === 'unknown') return verdict;
      if (!root || unseen) return verdict.level === 'failing' ? verdict : OUTCOME_UNKNOWN;
      if (verdict.level === 'failing') return { ...verdict, sentence: `The cause has changed: ${verdict.sentence}` };
      if (verdict.level !== 'empty') return { ...verdict, sentence: `This incident is over. ${verdict.sentence}` };
      const outcome = isWholeCluster(root) ? `${root.name} answers again.` : 'What it concerned is gone.';
      return { level: 'ok', sentence: `This incident is over. ${outcome}` };
    },
  };
}

/** `whole` and `maker` are what the link's maker may see. */
export function linkViewOf(makerView: FleetView, subject: LinkTarget, maker: Permissions, scans: Coverage[]): LinkView {
  const { scope } = subject;
  if (scope.incident !== undefined) return incidentLinkView(makerView, subject, maker, scans);
  const object = objectOf(scope);
  if (object) return objectLinkView(makerView, object);
  return {
    permissions: permissionsOfScope(scope),
    verdict: ({ verdict, clusters }) => (clusters.length > 0 ? verdict : NOT_SHOWN),
  };
}
