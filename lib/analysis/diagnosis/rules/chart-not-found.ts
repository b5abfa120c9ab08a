import { sentence } from '../../permissions/mentions';
import { capture } from '../parse-message';
import { flux, retry } from '../remedy-commands';
import type { Rule } from '../rule';

const ABSENT =
  /chart with version matching|no chart (?:name|version) found|no chart found at|chart doesn't exist|chart (?:\S{1,253} )?version (?:\S{1,100} )?not found|could not locate a version matching|unable to locate any tags|has no downloadable URLs|Chart\.yaml(?: file is missing|: no such file)|invalid chart reference: (?:stat|open|lstat) /i;

const PULLING = /chart pull error|failed to download chart|chart version for remote reference/i;
const NOT_THERE = /: not found|404 Not Found|status code 404|name unknown|manifest unknown/i;

export const rule: Rule = {
  cause: 'chart-not-found',
  title: 'The chart or its version does not exist',
  layer: 'fault',
  match(failure) {
    const { object, message, reason } = failure;
    const absent = ABSENT.test(message) || (PULLING.test(message) && NOT_THERE.test(message));
    if (!absent || /Verification/.test(reason)) return null;
    const chart =
      capture(
        message,
        /no '([^']{1,253})' chart/,
        /chart version found for (\S{1,253})/,
        /reference: (\S{1,300}): not found/,
      ) ??
      object.source?.chart ??
      object.release?.chart;
    const version =
      capture(message, /version matching '([^']{1,100})'/, /provided version string (\S{1,100})/) ??
      object.source?.version ??
      object.release?.wantedVersion;
    const repository = object.release?.chartSource ?? object.sourceRef;
    return {
      summary: sentence`${repository ?? 'The repository'} has no chart${chart ? ` ${chart}` : ' of that name'}${version && version !== '*' ? ` with version ${version}` : ''}.`,
      remedy:
        "Correct the chart's name or version in the HelmRelease, or publish it. If it was published a moment ago, reconcile the repository so that its index is read again.",
      commands: [...(repository ? flux('reconcile', repository) : []), ...retry(failure)],
    };
  },
};
