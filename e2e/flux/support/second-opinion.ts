import { expect } from 'vitest';
import type { Expected } from './answers';
import type { RealParts } from './environment';

/** The columns SUSPENDED and READY of `flux get` that go with each of Headway's statuses. */
const COLUMNS = {
  ready: /\tFalse\s*\tTrue/,
  failed: /\tFalse\s*\tFalse/,
  blocked: /\tFalse\s*\tFalse/,
  suspended: /\tTrue\s*\t/,
};

export async function confirmWithFluxGet(real: RealParts, { objects = {} }: Expected) {
  const statuses = Object.entries(objects)
    .map(([id, expected]) => [id, typeof expected === 'string' ? expected : expected.status] as const)
    .filter(([id, status]) => status in COLUMNS && id.split('/').length === 2)
    // `flux get` does not show whether a Provider, an ImagePolicy or an ArtifactGenerator is suspended.
    .filter(([id]) => !/^(Provider|ImagePolicy|ArtifactGenerator)\//.test(id));
  if (statuses.length === 0) return;
  const rows = (await real.flux('get', 'all', '--no-header')).split('\n');
  for (const [id, status] of statuses) {
    const row = rows.find((line) => line.split('\t')[0].trim() === id.toLowerCase());
    expect(row, `flux get, of ${id}`).toMatch(COLUMNS[status]);
  }
}

/** Asserts the statuses in `helm history`, oldest first. The stand-in has no such opinion. */
export async function confirmHelmHistory(real: RealParts | undefined, release: string, statuses: string[]) {
  if (!real) return;
  const history = JSON.parse(await real.helm('history', release, '--output=json'));
  expect(history.map(({ status }) => status)).toEqual(statuses);
}
