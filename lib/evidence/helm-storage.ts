import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { HelmHistory, HelmRevision } from '../api/evidence';
import type { FluxObject, ReleaseFields } from '../flux/object';
import { redactText } from '../flux/redact';
import { type JsonObject, number, record, text, time } from '../formats/json';
import { HttpError } from '../http/errors';
import { core, orNote, type Reader } from './cluster-reader';

const MAX_RELEASE_BYTES = 32 * 1024 * 1024;
const MAX_REVISIONS = 10;
const REMOTE = "Helm's storage is on the cluster that this release applies to, which Headway does not read through it.";

function releaseOf({ release, kind }: FluxObject): ReleaseFields {
  if (!release) throw new HttpError(409, 'not-available', `A ${kind} has no Helm history.`);
  return release;
}

/** Helm's record of one version, unredacted; null if it is not kept. */
export async function storedRelease(reader: Reader, object: FluxObject, version: number): Promise<JsonObject | null> {
  const { storageNamespace, releaseName } = releaseOf(object);
  if (object.remote) throw new HttpError(409, 'not-available', REMOTE);
  const name = `sh.helm.release.v1.${releaseName}.v${version}`;
  const secret = await reader.get(core('secrets'), storageNamespace, name);
  if (!secret) return null;
  try {
    const packed = Buffer.from(Buffer.from(text(record(secret.data).release) ?? '', 'base64').toString(), 'base64');
    const json = packed[0] === 0x1f ? await promisify(gunzip)(packed, { maxOutputLength: MAX_RELEASE_BYTES }) : packed;
    return record(JSON.parse(json.toString()));
  } catch {
    // The parser's own error would quote the content.
    throw new HttpError(409, 'not-available', `Secret ${name} is not a Helm release of at most 32 MiB.`);
  }
}

function revisionOf(version: number, stored: JsonObject): HelmRevision {
  const [info, chart] = [record(stored.info), record(record(stored.chart).metadata)];
  const description = text(info.description);
  return {
    version,
    status: text(info.status) ?? 'unknown',
    chartVersion: text(chart.version),
    appVersion: text(chart.appVersion),
    at: time(info.last_deployed),
    description: description && redactText(description.slice(0, 4096)),
    stored: true,
  };
}

/** Versions are read by name, so `get` on Secrets is enough. Without it, the release's status still has the last few. */
export async function readHelmHistory(reader: Reader, object: FluxObject): Promise<HelmHistory> {
  const { history } = releaseOf(object);
  const notes = new Set<string>();
  const latest =
    history[0]?.version ?? number(record((await reader.fluxObject(object)).status).lastReleaseRevision) ?? 0;
  const versions = Array.from({ length: Math.max(0, Math.min(latest, MAX_REVISIONS)) }, (_, back) => latest - back);
  const items: HelmRevision[] = [];
  // One at a time, as each may be large.
  for (const version of versions) {
    const stored = await orNote(notes, storedRelease(reader, object, version));
    const snapshot = history.find((each) => each.version === version);
    if (stored) items.push(revisionOf(version, stored));
    else if (snapshot) {
      const { status, chartVersion, appVersion, lastDeployed } = snapshot;
      items.push({ version, status, chartVersion, appVersion, at: lastDeployed, description: null, stored: false });
    }
  }
  if (items.length === MAX_REVISIONS && latest > MAX_REVISIONS)
    notes.add(`The last ${MAX_REVISIONS} releases are shown.`);
  return { items, notes: [...notes] };
}
