import type { Cluster } from '../api/cluster';

const MAX_LENGTH = 2000;
const HIDDEN = '[address]';
const URLS = /\b[a-z][a-z\d+.-]{1,20}:\/\/[^\s'"<>]{1,2048}/gi;
const IPV4 = /\b(?:\d{1,3}\.){3}\d{1,3}\b(?::\d{1,5})?/g;
const IPV6 = /\[[\da-f]{0,4}:[\da-f:.]{1,45}\](?::\d{1,5})?/gi;
/** Without brackets: all eight groups, or a `::`. */
const BARE_IPV6 =
  /(?<!\w)(?:[\da-f]{1,4}(?::[\da-f]{1,4}){7}|(?:[\da-f]{1,4}:){1,7}:|::(?=[\da-f]))(?:[\da-f:.]{0,44}[\da-f])?(?:%[\w-]{1,15})?(?!\w)/gi;
/** Git's `user@host:path`, which a revision such as `main@sha1:1a2b` only resembles. */
const SCP_WITH_USER =
  /(?<![\w.-])[\w.-]{1,64}@(?!(?:sha\d{1,3}|blake3):)(?:[\w.-]{1,253}|\[[\da-f:.]{2,45}\]):[^\s'"<>]{1,2048}/gi;
const SCP_WITHOUT_USER = /(?<![\w.-])[\w.-]{1,253}:[\w~/.-]{1,512}\.git\b/g;
const SSH_LOGIN = /\bgit@[a-z][\w.-]{0,252}/gi;
/** A Service's short name. An image's tag may look the same, and is hidden too. */
const NAME_AND_PORT = /(?<![\w@.-])[a-z][a-z\d-]{0,62}:\d{2,5}(?![\w-]|\.\d)/gi;
const HOST_AND_PORT = /\b[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,10}\.[a-z]{2,24}:\d{2,5}\b/gi;
const LOOKED_UP = /(?<=\blookup )[\w.-]{1,253}/g;
/** The longer forms come first, so that none is left in pieces. */
const ADDRESSES = [
  URLS,
  SCP_WITH_USER,
  SCP_WITHOUT_USER,
  SSH_LOGIN,
  IPV6,
  BARE_IPV6,
  IPV4,
  HOST_AND_PORT,
  NAME_AND_PORT,
  LOOKED_UP,
];
/** An API error quotes the value that it rejects. */
const QUOTED_VALUE = /(?<=(?:Invalid|Unsupported|Duplicate) value: )(?:"(?:[^"\\]|\\.){0,2000}"|[^\s:]{1,2000})/g;
/** What follows these is a log or a dump of a manifest. */
const DUMP = /\s{0,10}(?:Last Helm logs:|(?<=kind and name from:))[\s\S]*/;

/** A controller's message for people who have not signed in: without addresses, quoted values, logs or manifests. */
export function publicMessage(message: string, clusters: readonly Pick<Cluster, 'server'>[]): string {
  const hosts = clusters.flatMap(({ server }) => (URL.canParse(server) && new URL(server).hostname) || []);
  // Twice the length is cleaned, so that the cut cannot fall inside an address and leave half of it unrecognised.
  let text = message
    .slice(0, 2 * MAX_LENGTH)
    .replace(DUMP, '')
    .replace(QUOTED_VALUE, '[value]');
  for (const pattern of ADDRESSES) text = text.replace(pattern, HIDDEN);
  for (const host of hosts) text = text.replaceAll(host, HIDDEN);
  return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text;
}
