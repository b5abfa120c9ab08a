import { sentence, type Text } from '../../permissions/mentions';
import { sourceUrl } from '../failure-messages';
import { capture, innermost, networkFault } from '../parse-message';
import { describe, retry } from '../remedy-commands';
import type { Finding, Rule } from '../rule';

const HOST_KEY =
  /knownhosts|known_hosts|host ?key (?:mismatch|verification|could not)|no common algorithm for host key/i;
const SECRET = /(?:failed to get (?:\w{1,20} ){0,2}secret|auth secret error|secrets? "[^"]{1,253}" not found)/i;
const REFUSED =
  /authentication (?:required|failed)|authorization failed|unable to authenticate|failed to authenticate|unauthori[sz]ed|permission denied \(publickey|access ?denied|\bDENIED\b|denied: |(?:status(?: code)?:? |: )40[13]\b|\b403 Forbidden|invalid (?:username|credentials|auth)|bad credentials|repository not found|could not be found or you don't have permission|failed to (?:configure|construct) (?:OCI registry )?auth|failed to get credential|failed to log ?in|no basic auth|credential not found|ssh: no key found|SSH agent requested|SSH identity key is encrypted|github app data|InvalidAccessKeyId|Access Key Id you provided|signature we calculated|AuthorizationPermissionMismatch|authentication replays|using RSA key with SHA-1|does not have storage\./i;

/** The reason and the outer words name only the step. These show a credential at fault, whatever the network did. */
const DESPITE_NETWORK =
  /unauthori[sz]ed|authentication required|unable to authenticate|permission denied \(publickey|access ?denied|(?:status(?: code)?:? |: )40[13]\b|tls: (?:failed to (?:find|parse)|private key|bad certificate|certificate required|expired certificate|unknown certificate authority)|x509: (?:malformed|failed to parse)|no EC2 IMDS role|DefaultAzureCredential|NoCredentialProviders|could not find default credentials/i;

const neverAnswered = (message: string): boolean =>
  networkFault(message) !== null && ![HOST_KEY, SECRET, DESPITE_NETWORK].some((pattern) => pattern.test(message));

export const rule: Rule = {
  cause: 'source-auth-failed',
  title: "The source's credentials are missing or refused",
  layer: 'fault',
  match(failure) {
    const { object, message, reason, fetching } = failure;
    if (!fetching || /Verification/.test(reason) || /verif(?:y the|ication error)|public keys/.test(message))
      return null;
    if (reason !== 'AuthenticationFailed' && ![HOST_KEY, SECRET, REFUSED].some((pattern) => pattern.test(message)))
      return null;
    if (neverAnswered(message)) return null;
    const holder = object.kind === 'HelmChart' ? (object.sourceRef ?? object) : object;
    const advice = (summary: Text, remedy: string): Finding => ({
      summary,
      remedy,
      commands: [describe(holder), ...retry(failure)],
    });
    const upstream = sourceUrl(failure);
    if (HOST_KEY.test(message)) {
      return advice(
        sentence`The SSH host key of ${upstream} does not match \`known_hosts\` in the source's Secret.`,
        'Check the new host key against the fingerprints that the provider publishes, then put it in `known_hosts`.',
      );
    }
    const secret = SECRET.test(message) && capture(message, /secret '([^']{1,320})'/, /secrets? "([^"]{1,253})"/i);
    if (secret) {
      return advice(
        `Secret ${secret}, which holds the source's credentials, cannot be read.`,
        `Create it in ${holder.namespace}, the source's own namespace, or correct the reference to it; then reconcile.`,
      );
    }
    return advice(
      sentence`Access to ${upstream} is refused: ${innermost(message, 100)}.`,
      "Renew the token or deploy key in the source's `secretRef`, or the cloud identity's permission, then reconcile. Check the URL too: many hosts give the same answer for a repository that does not exist.",
    );
  },
};
