import { largest } from '../analysis/incidents/create-incident';
import { isOnIdleRun } from '../analysis/status/build-entry';
import type { Entry } from '../analysis/view/entry';
import type { FleetView } from '../analysis/view/fleet-view';
import { isStale } from '../analysis/view/kind-coverage';
import type { Cluster } from '../api/cluster';
import type { Ref } from '../api/ref';
import { FLUX_KINDS, fluxKind, isApplier } from '../flux/kinds';
import type { FluxObject } from '../flux/object';
import { ownState } from '../flux/own-state';
import { describeRef } from '../flux/ref';
import { commitOf, labelRevision, shortSha } from '../flux/revision';
import { plural } from '../formats/plural';
import { hasStatus } from '../kube/error';
import { hasBrokenSource } from './plan-rollout';
import { describeSuccess, progressOf, runInProgress, runsArtifactOf } from './reconcile-progress';
import { read, reconcile, sourceOf } from './reconcile-suspend-resume';
import { failed, type Outcome, type StepProgress, skipped, succeeded } from './step';
import { awaitOutcome, type StepContext } from './step-context';

/** Reconciles a source, and fails unless what it fetched holds the commit: else the old one would be applied with success. */
export async function fetchCommit(
  context: StepContext,
  ref: Ref,
  commit: string | null,
  mustBeSure: boolean,
): Promise<Outcome> {
  const outcome = await reconcile(context, ref);
  const source = context.fleet.view.get(ref)?.object;
  const { revision } = outcome;
  if (outcome.state !== 'succeeded' || !commit || !source || !revision || commitOf(revision)?.startsWith(commit))
    return outcome;
  const { revisions, fleet } = context;
  // The source may have fetched a commit that the mirror has not seen yet.
  if (revisions.contains(source, revision, commit) === null) await revisions.head(source);
  const whole = (await revisions.resolve(fleet.view, commit).catch(() => null))?.sha ?? commit;
  const contains = revisions.contains(source, revision, whole);
  if (contains || (contains === null && !mustBeSure)) return outcome;
  const why = contains === null ? `and it cannot be told whether that contains` : 'which does not contain';
  return {
    ...failed(`It fetched ${labelRevision(revision)}, ${why} ${shortSha(commit)}. Nothing further was reconciled.`),
    revision,
  };
}

/** The commit may have removed or suspended what the plan named. */
async function ifActive(
  context: StepContext,
  ref: Ref,
  act: (object: FluxObject) => Promise<Outcome>,
): Promise<Outcome> {
  const object = await read(context, ref).catch((error: unknown) =>
    hasStatus(error, 404) ? null : Promise.reject(error),
  );
  if (!object || object.deletedAt) return skipped('It has been removed.');
  return object.suspended ? skipped('It has been suspended.') : act(object);
}

const isCurrent = (view: FleetView, object: FluxObject): boolean =>
  ownState(object).phase === 'ready' && runsArtifactOf(object, sourceOf(view, object));

export const applyKustomization = (context: StepContext, ref: Ref): Promise<Outcome> =>
  ifActive(context, ref, async (object) =>
    isCurrent(context.fleet.view, object)
      ? succeeded(describeSuccess(object), object.revision)
      : reconcile(context, ref),
  );

/** A release that is ready on its chart has no need of a new one. For any other, the chart is built again first. */
export const upgradeRelease = (context: StepContext, ref: Ref): Promise<Outcome> =>
  ifActive(context, ref, async (release) => {
    const { view } = context.fleet;
    const chart = sourceOf(view, release);
    const chartIsCurrent = !chart || (ownState(chart).phase === 'ready' && !view.get(chart)?.resource.lag?.behind);
    if (chartIsCurrent && isCurrent(view, release)) {
      // Flux does not wake a release when a ConfigMap or Secret of its values changes.
      return release.release?.valuesFrom
        ? reconcile(context, ref)
        : succeeded(describeSuccess(release), release.revision);
    }

    // A chart version that the commit asks for may be newer than the repository's index.
    const repository = chart && sourceOf(view, chart);
    const sources = [repository && fluxKind(repository.kind)?.charts ? repository : undefined, chart];
    for (const source of sources) {
      if (!source || source.static || source.suspended || !fluxKind(source.kind)?.controller) continue;
      const outcome = await reconcile(context, source);
      if (outcome.state !== 'succeeded') return { ...outcome, message: `${describeRef(source)}: ${outcome.message}` };
    }
    return reconcile(context, ref);
  });

/** The check reads the cluster again, and so covers what the commit added. */
export function checkReady(context: StepContext, { cluster }: Ref): Promise<Outcome> {
  return awaitOutcome(context, (view): StepProgress => {
    const state = view.clusters().find(({ name }) => name === cluster);
    if (!state || FLUX_KINDS.some(({ kind }) => isApplier(kind) && isStale(state, kind)))
      return { waiting: `${cluster} is not being heard from.` };
    const hidden = state.kinds.find(({ kind, mode }) => isApplier(kind) && mode === 'forbidden');
    if (hidden) return failed(`Readiness cannot be checked: Headway may not list ${hidden.kind}s on ${cluster}.`);
    const active = [...view.entries(cluster)].filter(
      (entry) => isApplier(entry.object.kind) && !entry.object.suspended && !entry.object.deletedAt,
    );
    const open = active
      .map((entry) => ({ entry, progress: readiness(view, entry) }))
      .filter(({ progress }) => 'waiting' in progress || progress.state !== 'succeeded');
    const ended = open.filter(({ progress }) => !('waiting' in progress));
    const broken = ended.find(({ entry }) => entry.fault) ?? ended[0];
    if (broken && !('waiting' in broken.progress))
      return failed(`${describeRef(broken.entry.object)}: ${broken.progress.message}`);
    const [first] = open;
    if (!first) return succeeded(describeReady(state, active));
    return {
      graceMs: largest(open.map(({ progress }) => ('waiting' in progress ? progress.graceMs : null))) ?? 0,
      waiting: `Waiting for ${describeRef(first.entry.object)}${open.length > 1 ? ` and ${open.length - 1} more` : ''}.`,
    };
  });
}

function describeReady({ kinds }: Cluster, ready: Entry[]): string {
  const partial = kinds.find(({ kind, namespaces }) => isApplier(kind) && namespaces);
  const cutOff = ready.filter(({ resource }) => hasBrokenSource(resource)).length;
  return [
    `${plural(ready.length, 'object is', 'objects are')} ready.`,
    ...(cutOff > 0 ? [`No change can reach ${cutOff} of them, whose source is missing or failing.`] : []),
    ...(partial ? [`${partial.kind}s were checked only in ${partial.namespaces?.join(', ')}.`] : []),
  ].join(' ');
}

function readiness(view: FleetView, entry: Entry): StepProgress {
  // Among many objects some are always on an idle run, so there would be no moment at which all are ready.
  const progress = isOnIdleRun(entry) ? succeeded(describeSuccess(entry.object)) : progressOf(view, entry);
  const outdated = !runsArtifactOf(entry.object, sourceOf(view, entry.object));
  const early = 'state' in progress && progress.state === 'succeeded' && outdated;
  return early ? (runInProgress(entry) ?? { waiting: 'outdated' }) : progress;
}
