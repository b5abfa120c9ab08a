import { sentence } from '../../permissions/mentions';
import { sourceUrl } from '../failure-messages';
import { capture } from '../parse-message';
import { describe, retry } from '../remedy-commands';
import type { Rule } from '../rule';

const ABSENT =
  /couldn't find remote ref|reference (?:'[^']{1,300}' )?not found|unable to resolve (?:ref|tag|commit|HEAD)|(?:tag|object) not found|no match found for semver|bucket '[^']{1,253}' (?:not found|does not exist)|MANIFEST_UNKNOWN|NAME_UNKNOWN|manifest unknown|(?:git |remote )repository is empty|unable to (?:find|lookup) (?:branch|tag)|cannot locate remote-tracking branch|(?:artifact digest|pull artifact).{0,600}(?:404 Not Found|NOT_FOUND)|unable to determine latest version from provided list/i;

export const rule: Rule = {
  cause: 'source-ref-missing',
  title: 'The branch, tag or commit does not exist',
  layer: 'fault',
  match(failure) {
    const { object, message, reason, fetching } = failure;
    if (
      !fetching ||
      object.kind === 'HelmChart' ||
      /Verification/.test(reason) ||
      /chart pull error|invalid chart reference/.test(message)
    )
      return null;
    if (reason !== 'EmptyGitRepository' && !ABSENT.test(message)) return null;
    const bucket = capture(message, /bucket '([^']{1,253})'/);
    if (bucket) {
      return {
        title: 'The bucket does not exist',
        summary: sentence`There is no bucket ${bucket} at ${sourceUrl(failure)}.`,
        remedy: 'Correct `bucketName`, `endpoint` and `region`, or create the bucket.',
        commands: [describe(object), ...retry(failure)],
      };
    }
    const { digest, commit, name, semver, tag, branch } = object.source?.ref ?? {};
    const wanted =
      capture(
        message,
        /remote ref "([^"]{1,300})"/,
        /(?:unable to resolve (?:ref|tag|commit object for)|reference) '([^']{1,300})'/,
        /for semver: (.{1,100})/,
        /\/manifests\/(\w[\w.-]{0,127})/,
      ) ??
      digest ??
      commit ??
      name ??
      semver ??
      tag ??
      branch;
    return {
      summary: sentence`Nothing in ${sourceUrl(failure)} matches ${wanted ?? 'the reference asked for'}.`,
      remedy: `Push it, or correct ${object.kind === 'ImagePolicy' ? 'the policy and its tag filter' : '`spec.ref`'}: a branch is often deleted after its merge.${object.kind === 'GitRepository' ? ' Without `spec.ref`, Flux reads `master`.' : ''}`,
      commands: [describe(object), ...retry(failure)],
    };
  },
};
