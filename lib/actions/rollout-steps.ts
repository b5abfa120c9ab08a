import type { FleetView } from '../analysis/view/fleet-view';
import type { Ref } from '../api/ref';
import { fluxKind } from '../flux/kinds';
import type { FluxObject } from '../flux/object';
import { ownState } from '../flux/own-state';
import { describeRef } from '../flux/ref';
import { commitOf, labelRevision, shortSha } from '../flux/revision';
import { hasStatus } from '../kube/error';
import { describeSuccess, runsArtifactOf } from './reconcile-progress';
import { read, reconcile, sourceOf } from './reconcile-suspend-resume';
import { arrivalOn, failedBefore, holdsUp } from './rollout-checks';
import { failed, type Outcome, skipped, succeeded } from './step';
import type { StepContext } from './step-context';

const LEFT_OUT = 'What holds it up is older than the rollout, which does not change it.';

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

/** A rollout deploys the head of its plan, and no other. With no git access, that is what the first cluster fetches. */
export async function fetchHead(context: StepContext, ref: Ref): Promise<Outcome> {
  const { run, revisions, fleet } = context;
  const source = fleet.view.get(ref)?.object;
  const head = run.commit && source && (await revisions.head(source));
  if (head && head !== run.commit)
    return failed(`The head has moved on to ${shortSha(head)} since the plan, so nothing was fetched.`);
  const outcome = await fetchCommit(context, ref, run.commit ?? run.rollout?.requested ?? null, true);
  const fetched = commitOf(outcome.revision ?? null);
  if (outcome.state !== 'succeeded' || !fetched) return outcome;
  run.commit ??= fetched;
  if (fetched === run.commit) return outcome;
  const why = `It fetched ${shortSha(fetched)}, which is later than the plan's ${shortSha(run.commit)}, and Flux applies that here.`;
  return { ...failed(`${why} Nothing further was reconciled.`), revision: outcome.revision };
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
  if (object.suspended) return skipped('It has been suspended.');
  const isLeftOut = async (): Promise<boolean> => {
    const entry = context.fleet.view.get(ref);
    return (
      entry !== undefined &&
      failedBefore(context, entry) &&
      !holdsUp(context.fleet.view, await arrivalOn(context, ref.cluster), entry)
    );
  };
  if (await isLeftOut()) return skipped(LEFT_OUT);
  const outcome = await act(object);
  return outcome.state !== 'succeeded' && (await isLeftOut()) ? skipped(LEFT_OUT) : outcome;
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
