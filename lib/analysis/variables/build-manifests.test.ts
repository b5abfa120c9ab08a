// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Flux's variables
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { buildManifests } from './build-manifests';
import { variablesIn } from './manifest';

const OFF = { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' };
const config = (name: string, data: object, metadata = {}) => ({
  kind: 'ConfigMap',
  metadata: { name, ...metadata },
  data,
});
const web = (container: object, kind = 'Deployment') => ({
  kind,
  metadata: { name: 'web' },
  spec: { containers: [{ name: 'app', ...container }] },
});

/** The variables that Flux substitutes in `apps`. */
async function used(files: Record<string, object | string>, spec = {}): Promise<string[]> {
  const read = async (path: string) => {
    const content = files[path] ?? '';
    return typeof content === 'string' ? content : stringify(content);
  };
  const manifests = await buildManifests({ paths: new Set(Object.keys(files)), read }, { path: './apps', ...spec });
  return [...new Set(manifests.flatMap(({ optsOut, uses }) => (optsOut ? [] : uses.map(({ name }) => name))))].sort();
}

const overlay = (base: object, kustomization: object) => ({
  'base/all.yaml': base,
  'base/kustomization.yaml': { resources: ['all.yaml'] },
  'apps/kustomization.yaml': { resources: ['../base'], ...kustomization },
});

test.each([
  ['${A} and ${B_2}', ['A', 'B_2']],
  ['$A, $${B} and $$$${C}', []],
  ['$$${A}', ['A']],
  ['${A:=x} ${B:-x} ${C=x} ${D:=${E}}', []],
  ['${A:0:2} ${B/x/y} ${#C} ${D,,} ${1}', ['A', 'B', 'C', 'D', '1']],
])('%s needs %j', (source, names) => expect(variablesIn(source)).toEqual(names));

test('only what is built counts: no comment, no file that is not listed, and nothing that opts out', async () => {
  expect(
    await used({
      'apps/a.yaml': `# \${COMMENT}\n${stringify(config('a', { '${KEY}': '${A}' }))}---\n${stringify(config('b', { x: '${B}' }, { labels: OFF }))}`,
      'apps/notes.md': '${NOTES}',
      'apps/sub/kustomization.yaml': { resources: ['listed.yaml', 'https://example.com/x.yaml'] },
      'apps/sub/listed.yaml': config('listed', { x: '${LISTED}' }),
      'apps/sub/unlisted.yaml': config('unlisted', { x: '${UNLISTED}' }),
      'apps-old/a.yaml': config('old', { x: '${OLD}' }),
    }),
  ).toEqual(['A', 'KEY', 'LISTED']);
});

test("a generated ConfigMap's files count unless it opts out, and a generated Secret's never", async () => {
  const files = { 'apps/a.json': '${A}', 'apps/b.json': '${B}', 'apps/vars.env': '# ${NO}\nX=${ENV}\n' };
  const kustomization = {
    configMapGenerator: [
      { name: 'a', files: ['key=a.json'], envs: ['vars.env'], literals: ['Y=${LITERAL}'] },
      { name: 'b', files: ['b.json'], options: { annotations: OFF } },
    ],
    secretGenerator: [{ name: 's', files: ['b.json'] }],
  };
  expect(await used({ ...files, 'apps/kustomization.yaml': kustomization })).toEqual(['A', 'ENV', 'LITERAL']);
  expect(
    await used({ ...files, 'apps/kustomization.yaml': { ...kustomization, generatorOptions: { labels: OFF } } }),
  ).toEqual([]);
});

const patch = (body: object, target?: object) => ({ patches: [{ patch: stringify(body), target }] });
const BASE = config('a', { x: '${X}', y: '${Y}' });

test.each([
  ['a merge', BASE, patch(config('a', { x: '${NEW}' })), ['NEW', 'Y']],
  ['a merge into another', BASE, patch(config('b', { x: '${NEW}' })), ['X', 'Y']],
  ['a deletion', BASE, patch({ ...config('a', {}), $patch: 'delete' }), []],
  ['an operation', BASE, patch([{ op: 'remove', path: '/data/y' }], { kind: 'ConfigMap' }), ['X']],
  ['an opt-out by pattern', BASE, patch(config('any', {}, { annotations: OFF }), { name: 'a.*' }), []],
  ['an opt-out of all', BASE, { commonAnnotations: OFF }, []],
  ['a generator', BASE, { configMapGenerator: [{ name: 'a', behavior: 'merge', literals: ['x=1'] }] }, ['Y']],
  ['a merged list', web({ image: '${IMAGE}' }), patch(web({ tty: true })), ['IMAGE']],
  ['a replaced list', web({ image: '${IMAGE}' }, 'Custom'), patch(web({ tty: true }, 'Custom')), []],
  ['a new image', web({ image: 'a:${OLD}' }), { images: [{ name: 'a', newTag: '${TAG}' }] }, ['TAG']],
])('an overlay changes what is used by %s', async (_, base, kustomization, names) => {
  expect(await used(overlay(base, kustomization))).toEqual(names);
});

test("the Kustomization's own patches and components count", async () => {
  const component = { 'parts/kustomization.yaml': { kind: 'Component', ...patch(config('a', { x: '${PART}' })) } };
  const spec = { components: ['../parts'], ...patch(config('a', { y: '${OWN}' })) };
  expect(await used({ ...overlay(BASE, {}), ...component }, spec)).toEqual(['OWN', 'PART']);
});

test('a loop of bases, and files that are cut anywhere, end without an error', async () => {
  expect(await used({ 'apps/kustomization.yaml': { resources: ['.', '../apps'] } })).toEqual([]);
  const files = overlay(BASE, { ...patch(web({ args: ['${A}'] })), configMapGenerator: [{ name: 'g', files: ['x'] }] });
  for (const [path, content] of Object.entries(files)) {
    const source = stringify(content);
    for (let cut = 0; cut < source.length; cut++) {
      expect(['X', 'Y']).toEqual(expect.arrayContaining(await used({ ...files, [path]: source.slice(0, cut) })));
    }
  }
});
