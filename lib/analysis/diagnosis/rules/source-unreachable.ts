import { fluxKind } from '../../../flux/kinds';
import { sentence } from '../../permissions/mentions';
import { sourceUrl } from '../failure-messages';
import { networkFault } from '../parse-message';
import { describe, retry } from '../remedy-commands';
import type { Rule } from '../rule';

export const rule: Rule = {
  cause: 'source-unreachable',
  title: "The source's server cannot be reached",
  layer: 'step',
  match(failure) {
    const { object, message, fetching } = failure;
    const noIndex = /repository index.{0,600}404 Not Found/.test(message) ? 'it has no index.yaml' : null;
    const fault = fetching ? (networkFault(message) ?? noIndex) : null;
    if (!fault) return null;
    const untrusted = fault.includes('certificate');
    return {
      summary: sentence`${fluxKind(object.kind)?.controller ?? 'The controller'} cannot read ${sourceUrl(failure)}: ${fault}.`,
      remedy: noIndex
        ? 'Correct the URL: the charts may have moved, often to an OCI registry.'
        : untrusted
          ? "Renew the server's certificate, or give the source its CA as `ca.crt` in its Secret; then reconcile."
          : "Check the URL and the provider's status, then the cluster's DNS, proxy and egress rules. A large repository may need a longer `spec.timeout`. Reconcile once it answers.",
      commands: [describe(object), ...retry(failure)],
      reconcileHelps: !untrusted && !noIndex,
    };
  },
};
