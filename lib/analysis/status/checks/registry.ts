import type { WarningDraft } from '../../permissions/mentions';
import type { Check, Subject } from './check';
import { crossNamespaceRef } from './cross-namespace-ref';
import { readyExprFalse } from './ready-expr-false';

/** The table of checks in docs/reference/status.md, the gravest first. */
const CHECKS: Check[] = [crossNamespaceRef, readyExprFalse];

export const EXPLAINS_DELAY = new Set(CHECKS.flatMap(({ code, explainsDelay }) => (explainsDelay ? code : [])));

/** An object that fails or is blocked has a diagnosis already. */
export function runChecks(subject: Subject): WarningDraft[] {
  const warnings: WarningDraft[] = [];
  if (subject.status !== 'ready' && subject.status !== 'reconciling' && subject.status !== 'unknown') return warnings;
  for (const { code, title, find } of CHECKS) {
    const finding = find(subject);
    if (finding) warnings.push({ code, title, ...finding });
  }
  return warnings;
}
