import { expect, test } from 'vitest';
import { flux } from '../../../e2e/support/deletion-fixtures';
import { finalizeFailing } from './flux-blockers';

function diagnosisOf(name: string, error: string) {
  const message = `Helm uninstall failed for release shop/${name}.v3 with chart ${name}@1.0.0: ${error}`;
  const ready = { status: 'False', reason: 'UninstallFailed', message };
  return finalizeFailing(flux(`HelmRelease/shop/${name}`, { ready })).diagnosis;
}

test.each([
  ['web', 'pre-delete hooks failed: timed out waiting for the condition', 'uninstall-hook-failed'],
  ['web', 'warning: Hook post-delete web/templates/job.yaml failed: already exists', 'uninstall-hook-failed'],
  ['web', '1 error occurred:\n\t* job backup failed: BackoffLimitExceeded', 'uninstall-hook-failed'],
  ['dns-webhook', 'services "hook" is forbidden: User "a" cannot delete resource "services"', 'cleanup-forbidden'],
  ['pre-delete-hook', 'context deadline exceeded', 'uninstall-failed'],
  ['forbidden-planet', 'context deadline exceeded', 'uninstall-failed'],
  ['web', 'admission webhook "guard.example.com" denied the request: deletion is forbidden', 'uninstall-failed'],
])('%s: %s is %s', (name, error, cause) => expect(diagnosisOf(name, error).cause).toBe(cause));

test('a webhook that does not answer is named, and hooks are left on', () => {
  const diagnosis = diagnosisOf('web', 'failed calling webhook "validate.kyverno.svc-fail": no endpoints available');
  expect(diagnosis.summary).toContain('webhook validate.kyverno.svc-fail');
  expect(diagnosis.commands.join()).not.toContain('disableHooks');
});
