import type { Diagnosis } from '../../api/diagnosis';
import type { Lag } from '../../api/lag';
import type { Ref } from '../../api/ref';
import type { ObjectWarning } from '../../api/resource';
import { describeRef, toRef } from '../../flux/ref';

/**
 * A sentence or a command, with the objects that it names. A plain string is for every viewer of the object that it is
 * about, so it may quote only that object and its messages.
 */
export type Text = string | { text: string; refs: Ref[]; fallback?: Text };

/** A `Text` as an entry keeps it. `text` is one of the entry's strings, or another mention's fallback. */
export interface Mention {
  text: string;
  refs: Ref[];
  /** For a viewer who may not see all of `refs`; null where nothing of the sentence can be said. */
  fallback: string | null;
}

/** `T` before it is rendered for the API, where these fields are plain strings. */
type Draft<T, Field extends keyof T> = Omit<T, Field> & {
  [F in Field]: T[F] extends string[] ? Text[] : T[F] | Text;
};

export type DiagnosisDraft = Draft<Diagnosis, 'summary' | 'remedy' | 'commands'>;
export type LagDraft = Draft<Lag, 'summary'>;
/** The title and the remedy name no other object. */
export type WarningDraft = Omit<Draft<ObjectWarning, 'summary'>, 'commands'> & { commands?: Text[] };

export const plain = (text: Text): string => (typeof text === 'string' ? text : text.text);

/** For words that tell of these objects in another way than by `describeRef`. */
export const naming = (refs: Ref[], text: Text, fallback?: Text): Text => ({
  text: plain(text),
  refs: typeof text === 'string' ? refs : [...refs, ...text.refs],
  fallback,
});

/** A template tag that writes each Ref as `describeRef` does, and keeps the Refs of all that is put in. */
export function sentence(strings: TemplateStringsArray, ...values: (Text | Ref)[]): Text {
  const result = { text: strings[0] ?? '', refs: [] as Ref[] };
  values.forEach((value, i) => {
    const part = typeof value === 'string' || 'refs' in value ? value : naming([value], describeRef(value));
    result.text += plain(part) + strings[i + 1];
    if (typeof part !== 'string') result.refs.push(...part.refs);
  });
  return result;
}

/** Adds a sentence that names nothing, to the fallback too. */
export const append = (text: Text, more: string): Text =>
  typeof text === 'string'
    ? `${text} ${more}`
    : { ...text, text: `${text.text} ${more}`, fallback: text.fallback && append(text.fallback, more) };

/** The plain string. What the text names is added to `mentions`. */
export function render(text: Text, mentions: Mention[]): string {
  if (typeof text === 'string' || text.refs.length === 0) return plain(text);
  const fallback = text.fallback === undefined ? null : render(text.fallback, mentions);
  mentions.push({ text: text.text, refs: text.refs.map(toRef), fallback });
  return text.text;
}

export const renderWarning = ({ summary, commands, ...rest }: WarningDraft, mentions: Mention[]): ObjectWarning => ({
  ...rest,
  summary: render(summary, mentions),
  ...(commands && { commands: commands.map((command) => render(command, mentions)) }),
});

export const renderDiagnosis = (draft: DiagnosisDraft, mentions: Mention[] = []): Diagnosis => ({
  ...draft,
  summary: render(draft.summary, mentions),
  remedy: render(draft.remedy, mentions),
  commands: [...new Set(draft.commands.map((command) => render(command, mentions)))],
});
