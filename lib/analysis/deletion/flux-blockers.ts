/** Why a Flux object stays. */
import { fluxKind } from '../../flux/kinds';
import type { FluxObject } from '../../flux/object';
import { describeRef, toRef } from '../../flux/ref';
import { command } from '../../formats/shell';
import { type Blocker, blockedHere, heldBy, isNonEmpty, nameSome } from './blocker';
import { fluxController } from './finalizer-advice';
import { type DeletionContext, kubectlOn, locate } from './scanned-object';

export const DEPENDENCY_GONE = 'dependency-removed-first';

/** As words of their own, not parts of a name. Only a hook runs a Job or a Pod during an uninstall. */
const HOOK = /(?:^|\s)(?:(?:pre|post)-delete|hooks?|(?:job|pod) \S{1,255} failed)(?=[\s:,]|$)/i;
const WEBHOOK = /(?:failed calling|admission) webhook "([^"]{1,253})"/;
const RELEASE_NAMES = /for release \S{1,320} with chart \S{1,320}/;
const REFUSED = /forbidden|unauthorized/i;
const UNREACHABLE = /unreachable|dial tcp|no such host|connection refused|i\/o timeout|kubeconfig/i;

const logsOf = ({ cluster, kind, namespace, name }: FluxObject): string =>
  command('flux', cluster, 'logs', `--kind=${kind}`, `--name=${name}`, '-n', namespace, '--level=error');

const skipHooks = (object: FluxObject): string =>
  kubectlOn(locate(object), 'patch', '--type=merge', '-p', '{"spec":{"uninstall":{"disableHooks":true}}}');

function hookLogs(object: FluxObject, message: string): string[] {
  const job =
    /\bjob "?([a-z0-9][a-z0-9.-]{0,252})"? failed/i.exec(message)?.[1] ?? /\bJob\/[\w-]+\/([\w.-]+)/.exec(message)?.[1];
  return job
    ? [command('kubectl', object.cluster, '-n', object.targetNamespace ?? object.namespace, 'logs', `job/${job}`)]
    : [];
}

const uninstallFailure = ({ conditions }: FluxObject): string | null =>
  conditions.find(({ reason, status }) => reason === 'UninstallFailed' && status === 'False')?.message ?? null;

export function controllerDown(context: DeletionContext, object: FluxObject): Blocker | null {
  const { state, deployment } = fluxController(context, object.kind);
  const name = fluxKind(object.kind)?.controller;
  // A failed uninstall shows that a controller ran, though perhaps under a name that is not Flux's own.
  if (!name || state !== 'not-running' || (!deployment && uninstallFailure(object))) return null;
  const { cluster } = object;
  const namespace = context.cluster.controllers?.[0]?.namespace ?? 'flux-system';
  const ref = deployment ?? { cluster, kind: 'Deployment', namespace, name };
  const relation = deployment ? 'is not running' : 'is not installed';
  return heldBy([ref], relation, {
    cause: 'flux-controller-absent',
    title: 'No Flux controller is there to finish a deletion',
    summary: `${name} ${relation}, and nothing else removes Flux's finalizer from a ${object.kind}.`,
    remedy: `Bring ${name} back; it then carries out the pending prune or uninstall. If the workloads are meant to stay, suspend the deleted objects first.`,
    commands: [
      command('kubectl', cluster, '-n', ref.namespace, 'get', 'deployments'),
      command('flux', cluster, 'check'),
    ],
  });
}

export function dependencyGone({ view }: DeletionContext, object: FluxObject): Blocker | null {
  const gone = object.release ? object.dependsOn.filter((ref) => view.isMissing(ref)) : [];
  if (!isNonEmpty(gone)) return null;
  const failure = uninstallFailure(object);
  const blocker = heldBy(
    gone,
    'was removed first',
    {
      cause: DEPENDENCY_GONE,
      title: "A release's dependencies were removed before it",
      summary: `${describeRef(object)} ${failure ? 'cannot be uninstalled' : 'is being uninstalled'}, and ${nameSome(gone)}, which it depends on, ${gone.length > 1 ? 'are' : 'is'} already gone.`,
      remedy:
        'Flux ignores dependsOn when it deletes. Put the dependencies back in git, let the uninstall finish, then remove them in a later commit. If the cleanup has nothing left to do, turn off the uninstall hooks instead.',
      commands: [...hookLogs(object, failure ?? ''), skipHooks(object)],
    },
    failure,
  );
  return { ...blocker, root: toRef(object) };
}

/** The controller runs, or may, and has not let go. */
export function finalizeFailing(object: FluxObject): Blocker {
  const described = describeRef(object);
  const failure = uninstallFailure(object);
  const message =
    failure ?? object.conditions.find(({ type, status }) => type === 'Ready' && status === 'False')?.message ?? null;
  const held = (cause: string, title: string, summary: string, remedy: string, commands = [logsOf(object)]): Blocker =>
    blockedHere(object, { cause, title, summary, remedy, commands }, message);

  const error = message?.replace(RELEASE_NAMES, '') ?? '';
  // A webhook's own refusal or outage reads like the cluster's.
  const webhook = WEBHOOK.exec(error)?.[1];

  if (object.remote && !webhook && UNREACHABLE.test(error)) {
    return held(
      'remote-cluster-unreachable',
      'A deletion waits for a cluster that does not answer',
      `${described} must clean up on another cluster, which it cannot reach.`,
      "Restore that cluster's API server or its kubeconfig. Only if the cluster is gone for good, suspend this object, which makes Flux skip the cleanup, and leave its parent to finish normally.",
    );
  }
  if (failure && HOOK.test(error)) {
    return held(
      'uninstall-hook-failed',
      'An uninstall hook keeps failing',
      `A delete hook of ${described} fails, and helm-controller runs it again without limit.`,
      'Mend the hook. Or, once you know what it was to back up or deregister, turn off the uninstall hooks: a Terminating object can still be edited.',
      [...hookLogs(object, failure), skipHooks(object)],
    );
  }
  if (!webhook && REFUSED.test(error)) {
    return held(
      'cleanup-forbidden',
      'Flux is not allowed to clean up',
      `${described} is refused when it cleans up${object.serviceAccountName ? ` as ServiceAccount ${object.serviceAccountName}` : ''}.`,
      'Restore the ServiceAccount and its roles until the deletion ends. Remove Flux objects before their Namespace and RBAC.',
    );
  }
  if (failure) {
    const why = webhook ? `, because webhook ${webhook} refuses or does not answer` : '';
    const remedy = `Mend ${webhook ? 'that webhook, or remove its configuration if its server is gone for good' : "what Helm's error names"}; helm-controller retries by itself.`;
    return held('uninstall-failed', 'An uninstall keeps failing', `Helm cannot uninstall ${described}${why}.`, remedy);
  }
  const controller = fluxKind(object.kind)?.controller ?? 'its controller';
  return object.kustomization
    ? held(
        'prune-pending',
        "A Kustomization's prune has not finished",
        `kustomize-controller has not finished pruning what ${described} applied.`,
        "The controller's log says which deletion fails; restore the permission or mend the webhook. Where something else does the cleanup, set deletionPolicy: Orphan.",
      )
    : held(
        'flux-finalizer-pending',
        'Flux has not finished a deletion',
        `${controller} has not released ${described}.`,
        `Read the log of ${controller}, and make sure that it watches this namespace and shard.`,
      );
}
