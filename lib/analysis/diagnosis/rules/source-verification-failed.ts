import { sentence } from '../../permissions/mentions';
import { sourceUrl } from '../failure-messages';
import { capture, innermost, networkFault } from '../parse-message';
import { describe, retry } from '../remedy-commands';
import type { Rule } from '../rule';

const SIGNATURE =
  /signature verification|verify (?:the )?signature|chart verification error|no matching signatures|no signatures found|public keys? secret|PGP public keys|no public keys found|unable to verify (?:Git )?(?:commit|tag)|cannot verify tag|does not have a PGP signature|failed to verify (?:oci:|\S{1,300}: no )/i;

export const rule: Rule = {
  cause: 'source-verification-failed',
  title: 'The signature cannot be verified',
  layer: 'fault',
  match(failure) {
    const { object, message, reason, fetching } = failure;
    if (!fetching || !(/Verification|InvalidCommitSignature/.test(reason) || SIGNATURE.test(message))) return null;
    const what =
      capture(message, /verification of (commit '\w{7})/)?.replace("'", '') ??
      capture(message, /verification of (tag '[^']{1,200}')/) ??
      sentence`what ${sourceUrl(failure)} offers`;
    return {
      summary: sentence`The signature of ${what} cannot be verified, so Flux does not use it: ${innermost(message, 100)}.`,
      remedy:
        'Find out who published it. If it is genuine, sign it with a trusted key, or add the signer to the keys or identities in `spec.verify`.',
      commands: [describe(object), ...retry(failure)],
      reconcileHelps: networkFault(message) !== null,
    };
  },
};
