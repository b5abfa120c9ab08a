import path from 'node:path';
import { z } from 'zod';
import { UserError } from '../errors/user-error';
import { suggest } from '../files/suggest-spelling';
import { expandHome, readYamlFile, type YamlFile } from '../files/text-file';
import { isRecord } from '../formats/json';
import { ClusterEntry, extensions, type KubeContext, UserEntry, word } from './context';

const ContextEntry = z.object({ cluster: word, user: word, namespace: word, extensions });
type ContextEntry = z.infer<typeof ContextEntry>;

const Kubeconfig = z.object({
  apiVersion: word,
  kind: z.literal('Config', { error: 'expected Config; is this a kubeconfig?' }).nullish(),
  clusters: z.array(z.object({ name: z.string(), cluster: ClusterEntry.nullish() }).nullable()).nullish(),
  users: z.array(z.object({ name: z.string(), user: UserEntry.nullish() }).nullable()).nullish(),
  contexts: z.array(z.object({ name: z.string(), context: ContextEntry.nullish() }).nullable()).nullish(),
  'current-context': z.unknown().optional(),
  preferences: z.unknown().optional(),
  extensions,
});
type Kubeconfig = z.infer<typeof Kubeconfig>;

type Keys = (string | number)[];

/** The line of the value, or of the nearest one around it. */
function locate(yaml: YamlFile, keys: Keys): string {
  const found = yaml.locate(...keys);
  return /:\d+$/.test(found) || keys.length === 0 ? found : locate(yaml, keys.slice(0, -1));
}

/** kubectl ignores unknown keys and tools add their own, so only one that resembles an absent key is refused. */
function rejectMisspelt(yaml: YamlFile, schema: unknown, value: unknown, keys: Keys): void {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) {
    rejectMisspelt(yaml, schema.unwrap(), value, keys);
  } else if (schema instanceof z.ZodArray && Array.isArray(value)) {
    for (const [index, item] of value.entries()) rejectMisspelt(yaml, schema.element, item, [...keys, index]);
  } else if (schema instanceof z.ZodObject && isRecord(value)) {
    const absent = Object.keys(schema.shape).filter((key) => !(key in value));
    for (const [key, child] of Object.entries(value)) {
      const known = Object.hasOwn(schema.shape, key);
      const meant = known ? undefined : suggest(key, absent);
      if (meant) throw new UserError(`${locate(yaml, [...keys, key])}: unknown key "${key}"; did you mean "${meant}"?`);
      if (known) rejectMisspelt(yaml, schema.shape[key], child, [...keys, key]);
    }
  }
}

function rejectDuplicates(yaml: YamlFile, config: Kubeconfig): void {
  for (const section of ['clusters', 'users', 'contexts'] as const) {
    const seen = new Set<string>();
    for (const [index, entry] of (config[section] ?? []).entries()) {
      if (entry && seen.has(entry.name)) {
        throw new UserError(`${locate(yaml, [section, index])}: "${entry.name}" is in ${section} twice`);
      }
      if (entry) seen.add(entry.name);
    }
  }
}

function parse(file: string): Kubeconfig {
  const yaml = readYamlFile(file);
  const value = yaml.value ?? {};
  if (!isRecord(value)) throw new UserError(`${file}:1: not a kubeconfig: expected clusters, users and contexts`);
  rejectMisspelt(yaml, Kubeconfig, value, []);
  const parsed = Kubeconfig.safeParse(value);
  if (!parsed.success) {
    const keys = (parsed.error.issues[0]?.path ?? []).filter((key) => typeof key !== 'symbol');
    const cause = parsed.error.issues[0]?.message
      .replace('Invalid input: ', '')
      .replace('received undefined', 'found none')
      .replace(/string, received (number|boolean)/, '$&; put it in quotes');
    throw new UserError(`${locate(yaml, keys)}: ${keys.join('.')}: ${cause}`);
  }
  rejectDuplicates(yaml, parsed.data);
  return parsed.data;
}

const relativeToFile = (file: string, target: string | null | undefined): string | undefined =>
  target ? path.resolve(path.dirname(file), expandHome(target)) : undefined;

const resolveCluster = (file: string, cluster: ClusterEntry): ClusterEntry => ({
  ...cluster,
  'certificate-authority': relativeToFile(file, cluster['certificate-authority']),
});

const resolveUser = (file: string, { exec, ...user }: UserEntry): UserEntry => ({
  ...user,
  tokenFile: relativeToFile(file, user.tokenFile),
  'client-certificate': relativeToFile(file, user['client-certificate']),
  'client-key': relativeToFile(file, user['client-key']),
  // A bare command is looked up on PATH.
  exec: exec && {
    ...exec,
    command: /[/\\]/.test(exec.command ?? '') ? relativeToFile(file, exec.command) : exec.command,
  },
});

function problemOf(entry: ContextEntry, cluster: ClusterEntry | undefined, user: UserEntry | undefined): string | null {
  if (!entry.cluster) return 'it names no cluster';
  if (!cluster) return `its cluster "${entry.cluster}" is not defined`;
  if (!cluster.server) return `its cluster "${entry.cluster}" has no server`;
  return entry.user && !user ? `its user "${entry.user}" is not defined` : null;
}

/** Merges as kubectl does: the first file to define a name wins, and paths are relative to their own file. */
export function readKubeconfigs(files: string[]): KubeContext[] {
  const clusters = new Map<string, ClusterEntry>();
  const users = new Map<string, { userFile: string; user: UserEntry }>();
  const contexts = new Map<string, { file: string; entry: ContextEntry }>();
  for (const file of files) {
    const config = parse(file);
    for (const each of config.clusters ?? []) {
      if (each && !clusters.has(each.name)) clusters.set(each.name, resolveCluster(file, each.cluster ?? {}));
    }
    for (const each of config.users ?? []) {
      if (each && !users.has(each.name))
        users.set(each.name, { userFile: file, user: resolveUser(file, each.user ?? {}) });
    }
    for (const each of config.contexts ?? []) {
      if (each?.name && !contexts.has(each.name)) contexts.set(each.name, { file, entry: each.context ?? {} });
    }
  }
  return [...contexts].map(([name, { file, entry }]) => {
    const cluster = clusters.get(entry.cluster ?? '');
    const { user, userFile } = users.get(entry.user ?? '') ?? {};
    const defect = problemOf(entry, cluster, user);
    return {
      name,
      file,
      userFile,
      namespace: entry.namespace || null,
      cluster: cluster ?? {},
      user: user ?? {},
      defect,
    };
  });
}
