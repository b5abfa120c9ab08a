import type { JsonObject } from '../formats/json';
import { fluxKind } from './kinds';

export const ANNOTATIONS = {
  requestedAt: 'reconcile.fluxcd.io/requestedAt',
  forceAt: 'reconcile.fluxcd.io/forceAt',
  resetAt: 'reconcile.fluxcd.io/resetAt',
  suspendedBy: 'headway/suspended-by',
  suspendedAt: 'headway/suspended-at',
  suspendReason: 'headway/suspend-reason',
} as const;

/** For the kinds that are suspended by an annotation: its value `disabled`, in any letter case, does that. */
export const reconcileAnnotation = (kind: string): string => `${fluxKind(kind)?.group}/reconcile`;

/** The merge patch of `flux reconcile`. Force and reset count only when they equal `requestedAt`. */
export function reconcilePatch(token: string, options: { force?: boolean; reset?: boolean }): JsonObject {
  return {
    metadata: {
      annotations: {
        [ANNOTATIONS.requestedAt]: token,
        ...(options.force && { [ANNOTATIONS.forceAt]: token }),
        ...(options.reset && { [ANNOTATIONS.resetAt]: token }),
      },
    },
  };
}

/** The merge patch of `flux suspend`, with who and why; for null, that of `flux resume`. */
export function suspendPatch(
  kind: string,
  suspension: { by: string; reason: string | null; at: string } | null,
): JsonObject {
  const annotations = {
    [ANNOTATIONS.suspendedBy]: suspension?.by ?? null,
    [ANNOTATIONS.suspendedAt]: suspension?.at ?? null,
    [ANNOTATIONS.suspendReason]: suspension?.reason ?? null,
  };
  if (fluxKind(kind)?.suspend === 'annotation') {
    return {
      metadata: {
        annotations: { ...annotations, [reconcileAnnotation(kind)]: suspension ? 'disabled' : 'enabled' },
      },
    };
  }
  return { metadata: { annotations }, spec: { suspend: suspension ? true : null } };
}
