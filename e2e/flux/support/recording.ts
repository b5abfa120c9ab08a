/** A recording is a gzipped file of JSON lines: watch events, between the ends of the case's steps. */
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { KubeObject } from '../../../lib/demo/cluster';
import { REQUESTED_AT } from '../../../lib/demo/controllers/flux-api';
import { isFluxType } from './kinds';

export interface WatchEvent {
  at: number;
  cluster: string;
  deleted: boolean;
  object: KubeObject;
}

export interface StepEnd {
  at: number;
  step: string;
  result?: unknown;
}

export type Line = WatchEvent | StepEnd;

export const RECORDINGS = path.resolve(import.meta.dirname, '../recordings');
/** Every recording begins at this time, in this namespace, with a repository of this name. */
export const START = Date.parse('2026-01-01T00:00:00Z');
export const NAMESPACE = 'shop';

const fileOf = (name: string) => path.join(RECORDINGS, `${name}.jsonl.gz`);

export const isEvent = (line: Line): line is WatchEvent => 'object' in line;

export const readRecording = (name: string): Line[] =>
  gunzipSync(readFileSync(fileOf(name)))
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Replaces a commit's SHA, and the prefixes of it that Flux puts in a chart's version and a tag. */
export const replaceSha = (text: string, from: string, to: string) =>
  text.replace(new RegExp(`${from.slice(0, 8)}[0-9a-f]*`, 'g'), (found) =>
    from.startsWith(found) ? to.slice(0, found.length) : found,
  );

const KEEP = 'f:helm.sh/resource-policy';

/** Without a Secret's values, and without the bulk that Headway never reads: who owns which field, but for two. */
function trimmed(object: KubeObject): KubeObject {
  const { resourceVersion: _, managedFields = [], ...metadata } = object.metadata;
  const managers = managedFields.map(({ fieldsV1, ...entry }) => ({
    ...entry,
    fieldsV1: {
      ...(isFluxType(object) && fieldsV1['f:spec']?.['f:suspend'] && { 'f:spec': { 'f:suspend': {} } }),
      ...(fieldsV1['f:metadata']?.['f:annotations']?.[KEEP] && { 'f:metadata': { 'f:annotations': { [KEEP]: {} } } }),
    },
  }));
  const secret = object.kind === 'Secret' || metadata.name === 'kube-root-ca.crt';
  return {
    ...object,
    ...(secret && { data: undefined }),
    ...(metadata.namespace === 'flux-system' && { spec: controllerSpec(object) }),
    metadata: { ...metadata, managedFields: managers },
  };
}

/** Of a controller's Deployment, Headway reads only the replicas, the image and the flags. */
function controllerSpec({ spec }: KubeObject) {
  const containers = spec.template.spec.containers.map(({ name, image, args }) => ({ name, image, args }));
  return { replicas: spec.replicas, template: { spec: { containers } } };
}

/** What differs from run to run, each with the fixed text that stands for it. */
function variableText(lines: Line[]): Map<string, string> {
  const fixed = new Map<string, string>();
  const name = (text: string | undefined, make: (count: number) => string) => {
    if (text && !fixed.has(text)) fixed.set(text, make(fixed.size));
  };
  for (const { kind, metadata } of lines.filter(isEvent).map(({ object }) => object)) {
    name(metadata.uid, (count) => `00000000-0000-4000-8000-${String(count).padStart(12, '0')}`);
    name(metadata.annotations?.[REQUESTED_AT], (count) => `request-${count}.`);
    if (kind === 'Event') name(metadata.name.split('.').at(-1), (count) => `event${count}`);
    if (kind === 'Pod' && metadata.generateName) name(metadata.name, (count) => `${metadata.generateName}${count}`);
  }
  return fixed;
}

const sha256 = (text: string) => `sha256:${createHash('sha256').update(text).digest('hex')}`;

/** A generator hashes its source's revision and address, which a recording renames, so the recording has them unhashed. */
function unhashed(lines: Line[]): [hash: string, text: string][] {
  const objects = lines.filter(isEvent).map(({ object }) => object);
  const aliases = objects.flatMap(({ kind, spec }) => (kind === 'ArtifactGenerator' ? spec.sources[0].alias : []));
  const texts = [...new Set(aliases)].flatMap((alias) =>
    objects
      .flatMap(({ status }) => status?.artifact ?? [])
      .map(({ digest, revision, url }) => `${alias}=[digest=${digest},revision=${revision},url=${url}]`),
  );
  return texts.map((text) => [sha256(text), `unhashed:${text}`]);
}

export const rehashed = (json: string) => json.replace(/unhashed:([^"]*)/g, (_, text) => sha256(text));

/** `names` maps this run's namespace, addresses and folders to fixed ones. */
export function writeRecording(name: string, lines: Line[], names: Record<string, string>): void {
  const shift = START - Math.floor(lines[0].at / 1000) * 1000;
  const shifted = lines.map((line) => ({
    ...line,
    at: line.at + shift,
    ...(isEvent(line) && { object: trimmed(line.object) }),
  }));
  let text = shifted.map((line) => `${JSON.stringify(line)}\n`).join('');
  for (const [hash, plain] of unhashed(lines)) text = text.replaceAll(hash, plain);
  // The longest first, so that none is replaced inside another.
  const replacements = [...variableText(lines), ...Object.entries(names)].sort(([a], [b]) => b.length - a.length);
  for (const [from, to] of replacements) text = text.replaceAll(from, to);
  const pushes = lines.filter((line): line is StepEnd => !isEvent(line) && line.step === 'push');
  for (const [i, { result }] of pushes.entries()) {
    text = replaceSha(text, String(result), createHash('sha1').update(`commit ${i}`).digest('hex'));
  }
  text = text
    .replace(/\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?=(\.\d+)?Z)/g, (time) =>
      new Date(Date.parse(`${time}Z`) + shift).toISOString().slice(0, 19),
    )
    .replace(/127\.0\.0\.1:\d{5}/g, 'source-controller.flux-system.svc')
    .replace(/\/[\w/.-]*\/kustomization-\d+/g, '/tmp/kustomization-1');
  writeFileSync(fileOf(name), gzipSync(text, { level: 9 }));
}
