import { expect, it } from 'vitest';
import { type Build, Document, foldersAbove, scopeOf } from './build-inputs';

function scope(files: Record<string, string>, build: Partial<Build>, symlinks: Record<string, string> = {}) {
  const tree = {
    folders: new Set(Object.keys(files).flatMap(foldersAbove)),
    documents: new Map(Object.entries(files).map(([path, text]) => [path, new Document(text)])),
    symlinks: new Map(Object.entries(symlinks)),
  };
  const found = scopeOf(tree, { key: '', tool: 'kustomize', path: './apps/folly/', more: [], ...build });
  // Of the three names of a kustomization file, the one that is used.
  const exists = (path: string) => !/kustomization/i.test(path) || path in files;
  return found && [...found].filter(exists).sort();
}

const HERE = 'apps/folly/kustomization.yaml';

it('follows overlays, components, patches and generators, through a cycle', () => {
  const files = {
    [HERE]: 'resources: [../../base, https://example.com/x.yaml]\npatches: [{path: ../patch.yaml}]',
    'base/kustomization.yml': 'resources: [../apps/folly]\nconfigMapGenerator: [{files: [key=../conf/a.ini]}]',
    'parts/tls/Kustomization': 'resources: [../../certs]',
    'apps/offsite/kustomization.yaml': 'resources: [../../other]',
  };
  expect(scope(files, { more: ['../../parts/tls'] })).toEqual([
    'apps/folly/kustomization.yaml',
    'apps/patch.yaml',
    'base/key=../conf/a.ini',
    'base/kustomization.yml',
    'certs',
    'conf/a.ini',
    'parts/tls/Kustomization',
  ]);
});

it('follows every overlay below a path that has no kustomization file', () => {
  expect(scope({ 'apps/folly/a/b/kustomization.yaml': 'resources: [../../../../base]' }, {})).toEqual([
    'apps/folly',
    'base',
  ]);
});

it('reads of a base only what its kustomization file names, and not the folders below it', () => {
  const files = {
    [HERE]: 'resources: [../../base]',
    'base/kustomization.yaml': 'resources: [a.yaml]',
    'base/apps/b.yaml': '',
  };
  expect(scope(files, {})).toEqual([HERE, 'base/a.yaml', 'base/kustomization.yaml']);
});

it("follows a transformer's configuration and symlinks", () => {
  const files = { [HERE]: 'transformers: [t.yaml]\nresources: [link]', 'apps/folly/t.yaml': 'path: ../p.yaml' };
  expect(scope(files, {}, { 'apps/folly/link': '../../shared' })).toEqual([
    HERE,
    'apps/folly/link',
    'apps/folly/t.yaml',
    'apps/p.yaml',
    'shared',
  ]);
});

it("follows a chart's values files and local dependencies", () => {
  const files = { 'charts/web/Chart.yaml': 'dependencies: [{repository: "file://../common"}]' };
  expect(scope(files, { tool: 'helm', path: 'charts/web', more: ['values/web.yaml'] })).toEqual([
    'charts/common',
    'charts/web',
    'values/web.yaml',
  ]);
});

it('has only its own path as an input where that is missing, so that other commits are not blamed', () => {
  expect(scope({ 'base/kustomization.yaml': '' }, {})).toEqual(['apps/folly']);
});

it('knows no inputs where a file is not YAML', () => {
  expect(scope({ [HERE]: 'resources: [unclosed' }, {})).toBeNull();
});

it('ends on a symlink that leads into itself', () => {
  expect(scope({ [HERE]: 'resources: [../../a/x]' }, {}, { a: 'a/b' })).toBeNull();
});
