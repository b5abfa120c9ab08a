import { after, capture, innermost } from '../parse-message';
import { retryFromGit } from '../remedy-commands';
import type { Rule } from '../rule';

const RENDER =
  /template: \S{1,300}:\d|(?:execution|parse|render) error (?:at|in) |YAML parse error|values don't meet the specifications|error (?:while running post render|converting YAML to JSON)|post-?render(?:er|ing)? failed|chart requires kubeVersion|nil pointer evaluating|error calling (?:include|tpl)|failed to process chart dependencies|unable to (?:parse YAML|decode "")|type mismatch on /;

export const rule: Rule = {
  cause: 'helm-render-failed',
  title: 'The chart does not render',
  layer: 'step',
  match(failure) {
    const { object, message } = failure;
    if (!object.release || !RENDER.test(message)) return null;
    const file = capture(message, /(?:template: |error at \(|error on |error in ")([\w./-]{1,300}(?::\d{1,6})?)/);
    const error = innermost(message);
    const schema = after(message, /schema\(s\) in the following chart\(s\):/);
    return {
      summary: schema
        ? `The values do not meet the chart's schema: ${schema}.`
        : `Chart ${object.release?.chart ?? object.name} does not render${file && !error.includes(file) ? ` at ${file}` : ''}: ${error}.`,
      remedy: /kubeVersion/.test(message)
        ? "Choose a chart version that supports this cluster's Kubernetes version."
        : "Correct the values or post-renderers in git, or go back to the chart's previous version; its upgrade notes may name values that have changed. Nothing was changed on the cluster.",
      commands: retryFromGit(failure),
    };
  },
};
