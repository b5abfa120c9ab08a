import { escapeMarkup } from '../access/escape-markup';
import type { Verdict } from '../api/overview';
import { LEVEL_COLOURS } from './level-colours';

const WORDS: Record<Verdict['level'], string> = {
  failing: 'failing',
  attention: 'needs attention',
  progressing: 'in progress',
  unknown: 'unknown',
  ok: 'healthy',
  empty: 'no data',
};
const MAX_LABEL = 48;
const PADDING = 7;

/** Near enough for 11 px Verdana; `textLength` takes up the difference. */
const widthOf = (text: string): number =>
  Math.round(
    [...text].reduce((sum, each) => sum + (/[ijlft .:/'-]/.test(each) ? 4 : /[mwA-Z]/.test(each) ? 8.5 : 6.6), 0),
  );

/** A frozen badge carries its date, so that it cannot pass for the present. */
export function badgeOf(title: string, level: Verdict['level'], frozenAt: string | null): string {
  const characters = [...title];
  const label = characters.length > MAX_LABEL ? `${characters.slice(0, MAX_LABEL - 1).join('')}…` : title;
  const value = WORDS[level] + (frozenAt ? ` on ${frozenAt.slice(0, 10)}` : '');
  const [left, right] = [widthOf(label) + 2 * PADDING, widthOf(value) + 2 * PADDING];
  const text = (content: string, from: number): string =>
    `<text x="${from + PADDING}" y="14" textLength="${widthOf(content)}" lengthAdjust="spacingAndGlyphs">${escapeMarkup(content)}</text>`;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${left + right}" height="20" role="img">
<title>${escapeMarkup(`${label}: ${value}`)}</title>
<clipPath id="round"><rect width="100%" height="20" rx="3"/></clipPath>
<g clip-path="url(#round)"><rect width="${left}" height="20" fill="#3c3f46"/><rect x="${left}" width="${right}" height="20" fill="${LEVEL_COLOURS[level]}"/></g>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">${text(label, 0)}${text(value, left)}</g>
</svg>
`;
}
