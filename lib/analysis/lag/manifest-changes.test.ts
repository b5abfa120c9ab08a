import fc from 'fast-check';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { Document } from './build-inputs';
import { changesIn, filesUsedBy, matches } from './manifest-changes';

const release = (name: string, spec: object = {}) => ({ kind: 'HelmRelease', metadata: { name }, spec });
const file = (...objects: object[]) => objects.map((each) => stringify(each)).join('---\n');
const changed = (path: string, before: string, after: string) => [
  ...new Set(changesIn(path, before, after).map(({ kind, name }) => `${kind ?? '*'}/${name ?? '*'}`)),
];

it('names exactly the objects whose content differs, however the file is ordered, commented or saved', () => {
  const specs = fc.dictionary(fc.constantFrom('a', 'b', 'c', 'd'), fc.record({ version: fc.nat(2) }));
  const saved = fc.constantFrom(
    (text: string) => text,
    (text: string) => text.replaceAll('\n', '\r\n'),
    (text: string) => `\uFEFF# a comment\n---\n${text}\n---\n`,
  );
  const property = fc.property(specs, specs, saved, (before, after, save) => {
    const text = (all: object) => Object.entries(all).map(([name, spec]) => release(name, spec));
    const differing = Object.keys({ ...before, ...after }).filter(
      (name) => before[name]?.version !== after[name]?.version,
    );
    expect(changed('a.yaml', file(...text(before)), save(file(...text(after).reverse()))).sort()).toEqual(
      differing.map((name) => `HelmRelease/${name}`).sort(),
    );
  });
  fc.assert(property, { seed: 15, numRuns: 200 });
});

it('takes a file that is not YAML to change anything, and a suspension to change nothing', () => {
  expect(changed('a.yaml', file(release('web')), 'kind: [')).toContain('*/*');
  expect(changed('a.yaml', file(release('web')), file(release('web', { suspend: true })))).toEqual([]);
});

it.each([
  [{ patches: [{ target: { kind: 'HelmRelease', name: 'web' }, patch: '[]' }] }, ['HelmRelease/web']],
  [{ patches: [{ target: { kind: 'HelmRelease', name: 'web-.*' }, patch: '[]' }] }, ['HelmRelease/*']],
  [{ patches: [{ patch: file(release('db')) }] }, ['HelmRelease/db']],
  [{ configMapGenerator: [{ name: 'values', literals: ['a=b'] }] }, ['ConfigMap/values']],
  [{ images: [{ name: 'web', newTag: '2' }] }, ['Deployment/*', 'StatefulSet/*', 'DaemonSet/*', 'Job/*']],
  [{ namespace: 'shop' }, ['*/*']],
  [{ resources: ['base', 'new.yaml'] }, []],
  [{ resources: ['other-base'] }, ['*/*']],
])('reads what %j does to a kustomization file', (fields, expected) => {
  expect(
    changed('kustomization.yaml', file({ resources: ['base'] }), file({ resources: ['base'], ...fields })),
  ).toEqual(expected);
});

it('takes a new folder to change none of the objects beside it', () => {
  expect(changed('new/kustomization.yaml', '', file({ namespace: 'new', resources: ['a.yaml'] }))).toEqual([]);
});

it('knows the objects that a generator makes of a file, under their hashed names too', () => {
  const kustomization = file({ configMapGenerator: [{ name: 'values', files: ['values.yaml=../web.yaml'] }] });
  const documents = new Map([['apps/web/kustomization.yaml', new Document(kustomization)]]);
  const [pattern] = filesUsedBy({ documents, folders: new Set(), symlinks: new Map() }).get('apps/web.yaml') ?? [];
  expect(matches(pattern, { kind: 'ConfigMap', name: 'values-7h2k9b4m6t' }, false)).toBe(true);
  expect(matches(pattern, { kind: 'ConfigMap', name: 'values-two' }, false)).toBe(false);
  expect(matches(pattern, { kind: 'ConfigMap', name: 'prod-values' }, true)).toBe(true);
});
