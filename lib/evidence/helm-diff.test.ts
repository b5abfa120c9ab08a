import { expect, it } from 'vitest';
import type { Diff } from '../api/evidence';
import { helmDiff } from './helm-diff';

const changes = ({ lines }: Diff): string[] =>
  lines.filter(({ type }) => type === 'added' || type === 'removed').map(({ type, text }) => `${type} ${text.trim()}`);

const release = (version: number, dsn: string) => ({
  version,
  config: { dsn, region: 'north' },
  manifest: `kind: Deployment\nmetadata: {name: web}\nspec: {dsn: ${dsn}, region: north, url: 'https://bot:PLANTED@example.com'}`,
});
const [old, now] = [release(1, 'PLANTED'), release(2, 'inline')];

it('keeps an older release masked, and shows only what changed as changed', () => {
  const diff = helmDiff(old, now, { values: now.config });
  const backwards = helmDiff(now, old, { values: now.config });
  expect(JSON.stringify([diff, backwards, helmDiff(null, old, { values: now.config })])).not.toContain('PLANTED');
  expect(changes(diff.values)).toEqual(['removed dsn: "[redacted]"', 'added dsn: inline']);
  expect(changes(diff.manifest)).toEqual(changes(diff.values));
  expect(changes(backwards.manifest)).toEqual(['removed dsn: inline', 'added dsn: "[redacted]"']);
  expect(diff.values.notes).toEqual([expect.stringMatching(/values of v1, which may have come from a Secret/)]);
});

it('does not reveal an older value because its key is written inline today', () => {
  const spec = { values: { dsn: 'inline' }, valuesFrom: [{ kind: 'Secret', name: 'other' }] };
  expect(JSON.stringify(helmDiff(old, now, spec))).not.toMatch(/PLANTED|north/);
});

it('says that a value changed between two masked releases', () => {
  expect(changes(helmDiff(old, release(2, 'PLANTED-2'), {}).values)).toContain('added dsn: "[redacted, differs]"');
});

it("reveals a ConfigMap's values only where the status ties the release to this spec", () => {
  const history = [
    { version: 2, configDigest: 'sha256:b' },
    { version: 1, configDigest: 'sha256:a' },
  ];
  const status = { lastAttemptedGeneration: 5, lastAttemptedConfigDigest: 'sha256:b', history };
  const shown = (kind: string, generation: number) =>
    changes(helmDiff(old, now, { valuesFrom: [{ kind }] }, { metadata: { generation }, status }).values);
  expect(shown('ConfigMap', 5)).toEqual(['removed dsn: "[redacted]"', 'added dsn: inline']);
  expect(shown('ConfigMap', 6)).not.toContain('added dsn: inline');
  expect(shown('Secret', 5)).not.toContain('added dsn: inline');
});
