import type { Cluster } from '../api/cluster';

const MAX_LENGTH = 2000;
const HIDDEN = '[address]';
const URLS = /\b[a-z][a-z\d+.-]{1,20}:\/\/[^\s'"<>]{1,2048}/gi;
const IPV4 = /\b(?:\d{1,3}\.){3}\d{1,3}\b(?::\d{1,5})?/g;
const IPV6 = /\[[\da-f]{0,4}:[\da-f:.]{1,45}\](?::\d{1,5})?/gi;
const HOST_AND_PORT = /\b[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,10}\.[a-z]{2,24}:\d{2,5}\b/gi;
const LOOKED_UP = /(?<=\blookup )[\w.-]{1,253}/g;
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
  for (const pattern of [URLS, IPV6, IPV4, HOST_AND_PORT, LOOKED_UP]) text = text.replace(pattern, HIDDEN);
  for (const host of hosts) text = text.replaceAll(host, HIDDEN);
  return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text;
}
