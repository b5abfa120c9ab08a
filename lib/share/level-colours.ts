import type { Verdict } from '../api/overview';

/** For images, which no style sheet reaches. White text is legible on each. */
export const LEVEL_COLOURS: Record<Verdict['level'], string> = {
  failing: '#c0202a',
  attention: '#935200',
  progressing: '#1d5dd0',
  unknown: '#5d6069',
  ok: '#15753c',
  empty: '#5d6069',
};
