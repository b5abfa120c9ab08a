import { describeRef } from '../../../flux/ref';
import { after, innermost, rejectedField, rejectedObject } from '../parse-message';
import { describeApplied, onTarget, retry, retryFromGit } from '../remedy-commands';
import type { Rule } from '../rule';

const INVALID =
  /" is invalid|is invalid, error|dry-run failed(?: \(|, reason: )(?:Invalid|BadRequest)|field not declared in schema|failed to create typed patch object|error validating (?:data|")|strict decoding error|cannot be handled as a|duplicate entries for key|unrecognized type: |Too long: |: expected (?:numeric|string|map|list|boolean)\b.{0,30}, got |unable to convert unstructured object|: Required value|Object 'Kind' is missing|illegal base64 data|request entity too large|ValidationError\(|cannot unmarshal \w{1,20} into Go struct field/i;

export const rule: Rule = {
  cause: 'invalid-manifest',
  title: 'The API server rejects a manifest',
  layer: 'step',
  match(failure) {
    const { message, fetching, reason } = failure;
    if (
      fetching ||
      reason === 'BuildFailed' ||
      !INVALID.test(message) ||
      /YAML parse error|kustomize build failed|post render/.test(message)
    )
      return null;
    const target = rejectedObject(message);
    const what = target ? describeRef(target) : 'An object';
    if (/status\.storedVersions/.test(message)) {
      return {
        summary: `${what} drops a version in which objects are still stored.`,
        remedy:
          "Put that version back, or migrate the stored objects before the upgrade; for Flux's own CRDs, `flux migrate` does it. Do not delete the CRD: its objects go with it.",
        commands: [...describeApplied(failure, target), ...retry(failure)],
      };
    }
    const field = rejectedField(message);
    const detail = (field && after(message.slice(message.indexOf(field)), /: /, 160)) ?? innermost(message);
    const explain =
      target && field && /^[\w.]+$/.test(field)
        ? onTarget(failure, 'explain', [target.kind.toLowerCase(), ...field.split('.').slice(0, -1)].join('.'))
        : [];
    return {
      summary: `${what} is rejected${field ? ` at ${field}` : ''}: ${detail}.`,
      remedy: `Correct ${failure.object.release ? 'the values or the chart that render it' : 'the manifest in git; one rejected object blocks the rest'}. If the field is new, the cluster's CRD may be older than the manifest.`,
      commands: [...explain, ...retryFromGit(failure)],
    };
  },
};
