import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { z } from 'zod';
import { createProgram } from '../../lib/cli/program';
import { SETTINGS } from '../../lib/cli/settings/all';
import { flagOf, variableOf } from '../../lib/cli/settings/load';
import { noPages } from '../support/no-pages';

const RELEASED = join(import.meta.dirname, 'released.txt');

type Schema = z.core.JSONSchema.BaseSchema;
type Content = Record<string, { schema?: Schema }>;

export interface Operation {
  operationId: string;
  parameters: { name: string; in: string; required: boolean; schema: Schema }[];
  requestBody?: { content: Content };
  responses: Record<string, { content?: Content }>;
}

export interface OpenApi {
  paths: Record<string, Record<string, Operation>>;
}

const variantsOf = (schema: Schema): Schema[] => (schema.anyOf ?? schema.oneOf)?.flatMap(variantsOf) ?? [schema];

/** Each value that a schema describes, as `visit(path, variants, required)`. */
function walk(
  schema: Schema,
  path: string,
  required: boolean,
  visit: (path: string, variants: Schema[], required: boolean) => void,
): void {
  const variants = variantsOf(schema);
  visit(path, variants, required);
  for (const { properties = {}, required: needed = [], items } of variants) {
    for (const [name, each] of Object.entries(properties))
      walk(each as Schema, `${path}.${name}`, needed.includes(name), visit);
    if (items) walk(items as Schema, `${path}[]`, true, visit);
  }
}

/** A request may come to need less and accept more; an answer must keep each field, with its type. */
function promisesOf({ parameters, requestBody, responses }: Operation): string[] {
  const lines: string[] = [];
  const accepts: Parameters<typeof walk>[3] = (path, variants, required) => {
    const values = variants.flatMap((each) => each.enum ?? (each.const === undefined ? [] : [each.const]));
    if (values.length === 0 && variants.some(({ type, pattern }) => type === 'string' && !pattern)) values.push('*');
    lines.push(path, ...(required ? [] : [`${path} may be left out`]), ...values.map((value) => `${path}=${value}`));
  };
  for (const each of parameters) walk(each.schema, `${each.in}.${each.name}`, each.required, accepts);
  const body = requestBody?.content['application/json']?.schema;
  if (body) walk(body, 'body', true, accepts);

  for (const [status, { content = {} }] of Object.entries(responses)) {
    for (const [type, { schema }] of Object.entries(content)) {
      lines.push(`${status} ${type}`);
      if (!schema) continue;
      walk(schema, status, true, (path, variants, required) => {
        const types = [...new Set(variants.flatMap((each) => each.type ?? 'any'))].sort();
        lines.push(`${path}${required ? '' : '?'}: ${types.join(' or ')}`);
      });
    }
  }
  return [...new Set(lines)];
}

const flagsOf = (command: Command, name: string): [string, string[]][] => [
  [name, command.options.map(({ long, required }) => `${long}${required ? ' VALUE' : ''}`)],
  ...command.commands.flatMap((each) => flagsOf(each, `${name} ${each.name()}`)),
];

/** The key in a settings file, and the variable. */
const settingNames = (): string[] =>
  Object.keys(SETTINGS).map((key) => `--${flagOf(key)} as ${flagOf(key)}, ${variableOf(key)}`);

/** Every route, command, setting and metric, and each thing about it, as `subject` or `subject: detail`. */
export function surfaceOf(document: OpenApi, metrics: string): string[] {
  const routes = Object.entries(document.paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, each]): [string, string[]] => [
      `${method.toUpperCase()} ${path}`,
      promisesOf(each),
    ]),
  );
  const names = Array.from(metrics.matchAll(/^# TYPE (.+)$/gm), ([, each]) => String(each));
  const others: [string, string[]][] = [
    ['settings', settingNames()],
    ['metrics', names],
  ];
  return [...routes, ...flagsOf(createProgram(noPages), 'headway'), ...others].flatMap(([subject, details]) => [
    subject,
    ...details.map((detail) => `${subject}: ${detail}`),
  ]);
}

/** In the file, each subject's details are indented beneath it. */
export function readReleased(): string[] {
  let subject = '';
  return readFileSync(RELEASED, 'utf8')
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => {
      if (!line.startsWith(' ')) subject = line;
      return line === subject ? line : `${subject}: ${line.trim()}`;
    });
}

export function writeReleased(promises: string[]): void {
  const subjects = promises.filter((promise) => !promise.includes(': ')).sort();
  const lines = subjects.flatMap((subject) => [
    subject,
    ...promises.filter((each) => each.startsWith(`${subject}: `)).map((each) => `  ${each.slice(subject.length + 2)}`),
  ]);
  writeFileSync(RELEASED, `${lines.join('\n')}\n`);
}

export function brokenPromises(released: string[], present: string[]): string[] {
  const kept = new Set(present);
  // A parameter that has come to take any text, or a list of them, still takes each value that it did.
  const takesAny = (promise: string): boolean => ['=*', '[]=*'].some((any) => kept.has(promise.replace(/=.*/, any)));
  return released.filter((promise) => !kept.has(promise) && !takesAny(promise));
}
