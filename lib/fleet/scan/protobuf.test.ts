import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KubeError } from '../../kube/error';
import { decodeMetadataList } from './protobuf';
import { selectMetadata } from './select-metadata';

const varint = (value: number): number[] =>
  value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
const integer = (field: number, value: number): Buffer => Buffer.from([...varint(field * 8), ...varint(value)]);
function message(field: number, ...parts: (Buffer | string)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([...varint(field * 8 + 2), ...varint(body.length)]), body]);
}
const entry = (field: number, key: string, value: string): Buffer => message(field, message(1, key), message(2, value));
const listOf = (token: string, items: Buffer[][]): Buffer =>
  Buffer.concat([
    Buffer.from('k8s\0'),
    message(
      2,
      message(1, message(2, '7'), message(3, token)),
      ...items.map((fields) => message(2, message(1, ...fields))),
    ),
  ]);

const OWNED = [
  entry(11, 'kustomize.toolkit.fluxcd.io/name', 'apps'),
  entry(11, 'kustomize.toolkit.fluxcd.io/namespace', 'ns'),
];
const SECRETS = { group: '', version: 'v1', plural: 'secrets', kind: 'Secret', namespaced: true, verbs: [] };

test('only Terminating and labelled objects are decoded, and all are counted', () => {
  const objects = fc.array(
    fc.record({
      name: fc.string({ unit: 'grapheme', minLength: 1 }),
      owned: fc.boolean(),
      deleted: fc.boolean(),
      label: fc.string(),
    }),
  );
  const holds = fc.property(objects, fc.string(), (all, token) => {
    const items = all.map(({ name, owned, deleted, label }) => [
      message(1, name),
      ...(deleted ? [message(9, integer(1, 1_772_366_400))] : []),
      entry(11, label, 'x'),
      ...(owned ? OWNED : []),
    ]);
    const page = decodeMetadataList(listOf(token, items));
    expect([page.count, page.token]).toEqual([all.length, token || null]);
    expect(page.items.map(({ name, deletionTimestamp }) => [name, deletionTimestamp])).toEqual(
      all
        .filter(({ owned, deleted }) => owned || deleted)
        .map(({ name, deleted }) => [name, deleted ? '2026-03-01T12:00:00Z' : undefined]),
    );
  });
  fc.assert(holds, { seed: 5 });
});

test('a list that is cut short is an error, never a shorter list', () => {
  const whole = listOf('', [[message(1, 'a'), ...OWNED], [message(1, 'b')]]);
  for (let length = 4; length < whole.length; length++)
    expect(() => decodeMetadataList(whole.subarray(0, length))).toThrow(KubeError);
});

test('damaged bytes give a page or a KubeError', () => {
  const whole = listOf('next', [[message(1, 'a'), message(9, integer(1, 5)), ...OWNED, message(13, message(4, 'u'))]]);
  const holds = fc.property(fc.nat(whole.length - 1), fc.nat(255), (at, byte) => {
    try {
      return decodeMetadataList(Buffer.from(whole).fill(byte, at, at + 1)).count <= 2;
    } catch (error) {
      return error instanceof KubeError;
    }
  });
  fc.assert(holds, { seed: 5, numRuns: 2000 });
});

test('of annotations, only the fact of a mark is kept', () => {
  const annotations = [
    entry(12, 'kubectl.kubernetes.io/last-applied-configuration', '{"data":"tulip-47"}'),
    entry(12, 'kustomize.toolkit.fluxcd.io/prune', 'Disabled'),
  ];
  const fields = [message(1, 'login'), ...OWNED, ...annotations];
  const { items } = decodeMetadataList(listOf('', [fields, [...fields, message(9, integer(1, 5))]]));
  const kept = items.map((metadata) => selectMetadata('folly', SECRETS, metadata));
  expect(kept).toMatchObject([{ optOut: 'prune-disabled' }, { deletedAt: '1970-01-01T00:00:05Z' }]);
  expect(JSON.stringify(kept)).not.toContain('tulip');
});
