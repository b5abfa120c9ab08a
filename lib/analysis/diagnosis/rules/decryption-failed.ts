import { describeRef } from '../../../flux/ref';
import { capture, rejectedObject } from '../parse-message';
import { kubectl, retryFromGit } from '../remedy-commands';
import type { Rule } from '../rule';

const SOPS =
  /decryption failed|is SOPS encrypted|error decrypting|cannot get sops data key|Error getting data key|decryption secret|failed to decrypt|cannot create decryptor|sops data integrity|sops metadata not found|\.sops: field not declared|unknown field "sops"|ENC\[AES256_GCM/i;

export const rule: Rule = {
  cause: 'decryption-failed',
  title: 'A secret cannot be decrypted',
  layer: 'fault',
  match(failure) {
    const { object, message, fetching } = failure;
    if (fetching || !SOPS.test(message) || /kustomization file|no such file/.test(message)) return null;
    const rejected = rejectedObject(message);
    const target =
      capture(message, /decryption failed for '([^']{1,320})'/) ?? (rejected ? describeRef(rejected) : 'A file');
    const keys = capture(
      message,
      /decryption Secret '([^']{1,320})'/i,
      /decryption secret error: Secret "([^"]{1,253})"/i,
    );
    const commands = [kubectl(failure, 'get', 'secrets', '-n', object.namespace), ...retryFromGit(failure)];
    if (/is SOPS encrypted|\.sops: |field "sops"|ENC\[AES256_GCM/.test(message) && !/decryption failed/.test(message)) {
      return {
        summary: `${target} is still encrypted with SOPS when it is applied.`,
        remedy:
          'Set `spec.decryption` with `provider: sops` and a `secretRef` on the Kustomization that applies it; it is not inherited from a parent. Encrypt only `data` and `stringData`.',
        commands,
      };
    }
    return {
      summary: keys
        ? `The decryption keys in Secret ${keys} cannot be read.`
        : `${target} cannot be decrypted with the keys that the controller has.`,
      remedy: `Check that the Secret in \`spec.decryption.secretRef\` is in ${object.namespace} and holds a key that the file was encrypted for (its name ends in .agekey or .asc), or that the controller may use the KMS key. Otherwise encrypt the file again for this cluster's key.`,
      commands,
    };
  },
};
