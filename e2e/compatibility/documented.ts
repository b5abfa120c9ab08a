import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../lib/cli/package-info';

const FOR_CONTRIBUTORS = /(architecture|lab|performance)\.md$/;

export function userDocs(): string {
  const pages = readdirSync(join(ROOT, 'docs'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md') && !FOR_CONTRIBUTORS.test(name))
    .map((name) => join('docs', name));
  return ['README.md', ...pages].map((page) => readFileSync(join(ROOT, page), 'utf8')).join('\n');
}

const wordsOf = (text: string): string[] => text.match(/[\w-]+/g) ?? [];

/**
 * Tells whether the docs show a promise. The docs must write as code each word of its route or command, and the name
 * of its field, value, flag, setting or metric; the fields around a nested one may be named in prose.
 */
export function shownIn(docs: string): (promise: string) => boolean {
  const inCode = new Set(wordsOf((docs.match(/```.*?```|`[^`]+`/gs) ?? []).join(' ')));
  const anywhere = new Set(wordsOf(docs));
  return (promise) => {
    const [subject = '', detail = ''] = promise.split(': ');
    const names = wordsOf(detail.split(' ')[0]?.replace(/^(\d+|path|query|body)\b/, '') ?? '');
    // `serve` is the default command, so the docs give its flags without naming it.
    const place = wordsOf(subject.replace(/^([A-Z]+|metrics|settings|headway serve|headway)\b|\{\w+\}/g, ''));
    return (
      [...place, ...names.slice(-1)].every((word) => inCode.has(word)) && names.every((word) => anywhere.has(word))
    );
  };
}
