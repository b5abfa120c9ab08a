/** Helm stores values merged and forgets their sources, so what may be shown is judged for each release. */
import { isDeepStrictEqual } from 'node:util';
import { type JsonObject, record, records } from '../formats/json';

export const readsSecret = (spec: JsonObject): boolean =>
  records(spec.valuesFrom).some(({ kind }) => kind === 'Secret');

/** helm-controller records the digest of the values that it composed, and for which generation. */
function isComposedNow(release: JsonObject, { metadata, status }: JsonObject): boolean {
  const { lastAttemptedGeneration, lastAttemptedConfigDigest, history } = record(status);
  if (!lastAttemptedConfigDigest || lastAttemptedGeneration !== record(metadata).generation) return false;
  return records(history).some(
    ({ version, configDigest }) => version === release.version && configDigest === lastAttemptedConfigDigest,
  );
}

/** Whether the present spec accounts for all of a release's values, and none is from a Secret. */
export const isOpen = (release: JsonObject, spec: JsonObject, helmRelease: JsonObject): boolean =>
  isDeepStrictEqual(record(release.config), record(spec.values)) ||
  (!readsSecret(spec) && isComposedNow(release, helmRelease));
