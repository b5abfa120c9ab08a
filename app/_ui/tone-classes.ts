export type Tone = 'bad' | 'warn' | 'good' | 'info' | 'past' | 'neutral';

export const TONE_TEXT: Record<Tone, string> = {
  bad: 'text-bad',
  warn: 'text-warn',
  good: 'text-good',
  info: 'text-info',
  past: 'text-past',
  neutral: 'text-muted',
};

export const TONE_FILL: Record<Tone, string> = {
  bad: 'bg-bad-soft',
  warn: 'bg-warn-soft',
  good: 'bg-good-soft',
  info: 'bg-info-soft',
  past: 'bg-past-soft',
  neutral: 'bg-sunken',
};
