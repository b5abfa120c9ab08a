import type { Covers } from '../../api/covers';
import type { Episode, Handover } from '../../api/history-reports';
import type { Ref } from '../../api/ref';
import { describeRef, isWholeCluster } from '../../flux/ref';
import { formatDuration } from '../../formats/duration';
import { GAP_CAUSES } from '../../formats/gap-causes';
import { nameClusters } from '../../formats/plural';

/** A restart's few seconds are in the JSON, and would only be noise here. */
const NOTABLE_GAP_SECONDS = 30;

/** Text from clusters and users stays text on one line: no markup, link, image or mention. */
const plain = (text: string): string =>
  text
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/[\\`*_[\]<>|~&#!]|:(?=\/\/)/g, '\\$&')
    .replace(/(?<!\w)@(?=\w)/g, '@\u200B');

const time = (at: string): string => `${at.slice(0, 10)} ${at.slice(11, 16)}`;
const seconds = (from: string, to: string): number => (Date.parse(to) - Date.parse(from)) / 1000;
const place = (ref: Ref): string => plain(isWholeCluster(ref) ? ref.cluster : `${describeRef(ref)} on ${ref.cluster}`);
const byWhom = (who: string | null, why: string | null): string =>
  `${who ? ` by ${plain(who)}` : ''}${why ? `: ${plain(why)}` : ''}`;

function section<T>(title: string, { items, total }: { items: T[]; total: number }, line: (item: T) => string): string {
  const lines = items.map((item) => `- ${line(item)}`);
  if (total > items.length) lines.push(`- and ${total - items.length} more`);
  return `## ${title} (${total})\n\n${lines.join('\n') || 'None.'}`;
}

export function handoverMarkdown(handover: Omit<Handover, 'markdown'>, { omissions }: Covers): string {
  const { from, to, begins } = handover;
  const incident = (episode: Episode): string => {
    const { openedAt, closedAt, closedInGap, title } = episode;
    const lasted = formatDuration(seconds(openedAt, closedAt ?? to));
    const span = closedAt
      ? `${time(openedAt)} to ${time(closedAt)} (${closedInGap ? 'at most ' : ''}${lasted})`
      : `since ${time(openedAt)} (${lasted})`;
    return `**${place(episode)}**: ${plain(title)}, ${span}`;
  };
  const gaps = handover.gaps.filter((gap) => seconds(gap.from, gap.to ?? to) >= NOTABLE_GAP_SECONDS || gap.to === null);
  const unlisted = handover.gapsTotal - handover.gaps.length;
  const parts = [
    `# Handover, ${time(from)} to ${time(to)} UTC`,
    !begins ? 'Nothing has been recorded yet.' : begins > from && `Nothing is known from before ${time(begins)}.`,
    omissions.length > 0 &&
      section('Not covered', { items: omissions, total: omissions.length }, ({ summary }) => plain(summary)),
    section(
      'Incidents still open',
      handover.stillOpen,
      (each) => `${incident(each)}${each.summary ? `. ${plain(each.summary)}` : ''}`,
    ),
    section('Incidents opened', handover.opened, incident),
    section('Incidents closed', handover.closed, incident),
    section(
      'Deliveries',
      handover.deliveries,
      (line) => `${time(line.at)}: ${plain(`${line.title} on ${nameClusters(line.clusters)}`)}`,
    ),
    section('Suspensions', handover.suspensions, (item) =>
      item.status === 'suspended'
        ? `${time(item.at)}: ${place(item)} was suspended${byWhom(item.actor, item.note)}`
        : `${time(item.at)}: ${place(item)} was resumed${item.status === 'failed' || item.status === 'blocked' ? `, and was then ${item.status}` : ''}`,
    ),
    section(
      'Still suspended',
      handover.stillSuspended,
      (item) => `**${place(item)}**${item.at ? ` since ${time(item.at)}` : ''}${byWhom(item.by, item.reason)}`,
    ),
    section(
      'Actions',
      handover.actions,
      (item) =>
        `${time(item.at)}: ${plain(item.action?.verb ?? '')} of ${place(item)} (${item.action?.outcome})${byWhom(item.actor, item.action?.why ?? null)}`,
    ),
    gaps.length + unlisted > 0 &&
      section(
        'Gaps in the record',
        { items: gaps, total: gaps.length + unlisted },
        (gap) =>
          `**${plain(gap.cluster)}**: ${time(gap.from)} to ${gap.to ? time(gap.to) : 'now'}, ${GAP_CAUSES[gap.cause]}`,
      ),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
