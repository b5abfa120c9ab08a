import type { Viewer } from '../access/viewer';
import { waves } from '../analysis/graph/topological-order';
import { isPinned, trackedRefOf } from '../analysis/lag/tracked-ref';
import type { Entry } from '../analysis/view/entry';
import type { FleetView } from '../analysis/view/fleet-view';
import { compareRefs } from '../analysis/view/name-order';
import type { Plan, RolloutRequest, Step } from '../api/action';
import type { Warning } from '../api/cluster';
import type { Resource } from '../api/resource';
import { UserError } from '../errors/user-error';
import { fetchesGit, isApplier } from '../flux/kinds';
import type { FluxObject } from '../flux/object';
import { clusterRef, describeRef } from '../flux/ref';
import { repositoryKey } from '../flux/repository-url';
import { pastedCommit, shortSha } from '../flux/revision';
import { uniqueBy } from '../formats/collections';
import { plural } from '../formats/plural';
import { badParameter, HttpError, notFound } from '../http/errors';
import { controllerWarnings } from './plan-warnings';
import { conflict, forbidden, refusalOf } from './refusal';
import { newStep } from './step';
import type { ActionServices } from './step-context';

interface Planning {
  view: FleetView;
  /** The whole fleet: a rollout checks every object, so its maker must see every one. */
  fleet: FleetView;
  viewer: Viewer;
  revisions: ActionServices['revisions'];
}

/** Flux leaves it Ready, though no change can reach it. */
export const hasBrokenSource = ({ warnings }: Resource): boolean =>
  warnings.some(({ code }) => code === 'source-missing' || code === 'source-failing');

export const seesEveryApplier = (viewer: Viewer, fleet: FleetView, cluster: string): boolean =>
  [...fleet.entries(cluster)].every((entry) => !isApplier(entry.object.kind) || viewer.canSee(entry.object));

/** A rollout's steps, for each cluster in turn: fetch, apply in dependency order, releases, readiness, Pods. */
export async function planRollout(request: RolloutRequest, planning: Planning): Promise<Plan> {
  const { view, fleet, viewer } = planning;
  const clusters = [...new Set(request.clusters)];
  for (const name of clusters) {
    if (!view.clusters().some((cluster) => cluster.name === name)) throw notFound(`The cluster ${name}`);
    if (!seesEveryApplier(viewer, fleet, name)) {
      throw new HttpError(
        403,
        'forbidden',
        `A rollout checks every Kustomization and HelmRelease on ${name}, and you may not list them all.`,
      );
    }
  }
  const { source: lead, commit } = await chooseCommit(request, clusters[0] ?? '', planning);

  const steps: Step[] = [];
  const warnings: Warning[] = [];
  const addStage = (stage: Omit<Step, 'stage'>[]): void => {
    const number = (steps.at(-1)?.stage ?? -1) + 1;
    for (const step of stage) steps.push({ ...step, stage: number });
  };
  for (const name of clusters) {
    const sources = sourcesLike(view, name, lead);
    if (sources.length === 0)
      throw conflict('no-source', `No GitRepository on ${name} follows ${lead.source?.url} at the same ref.`);
    for (const source of sources) {
      const refusal = await refusalOf(view, viewer, source, { action: 'reconcile' });
      if (refusal) throw refusal;
    }
    const appliers = [...view.entries(name)].filter(({ object }) => isApplier(object.kind));
    const readers = new Set(sources.flatMap(({ object }) => view.dependents(object)));
    const active = appliers.filter(({ object }) => !object.suspended && !object.deletedAt);
    const kustomizations = active.filter((entry) => entry.object.kustomization && readers.has(entry));
    const releases = active.filter(({ object }) => object.release);
    for (const { object } of [...kustomizations, ...releases]) {
      const refusal = await forbidden(viewer, object);
      if (refusal) throw refusal;
    }

    const stepsOf = (operation: Step['operation'], verb: string, entries: Entry[]): Step[] =>
      entries.map(({ object }) => newStep(operation, object, `${verb} ${describeRef(object)}`, 0));
    addStage(stepsOf('fetch', 'Fetch', sources));
    for (const wave of inDependencyOrder(view, kustomizations)) addStage(stepsOf('apply', 'Apply', wave));
    for (const wave of inDependencyOrder(view, releases)) addStage(stepsOf('upgrade', 'Upgrade if due:', wave));
    const cluster = clusterRef(name);
    addStage([newStep('check-ready', cluster, 'Check that every Kustomization and HelmRelease is ready', 0)]);
    addStage([newStep('check-pods', cluster, 'Check that the new Pods run', 0)]);
    warnings.push(...[...sources, ...active].flatMap(controllerWarnings), ...applierWarnings(name, appliers));
  }
  const title = `Roll out ${commit ? shortSha(commit) : 'the head'} to ${clusters.length > 3 ? plural(clusters.length, 'cluster') : clusters.join(', then ')}`;
  return { action: 'rollout', title, clusters, commit, warnings: uniqueBy(warnings, ({ summary }) => summary), steps };
}

/** The most read first. */
function gitSources(view: FleetView, cluster: string): Entry[] {
  return [...view.entries(cluster)]
    .filter(({ object }) => fetchesGit(object.kind) && !isPinned(trackedRefOf(object)))
    .map((entry) => ({ entry, readers: view.dependents(entry.object).length }))
    .sort((a, b) => b.readers - a.readers || compareRefs(a.entry.object, b.entry.object))
    .map(({ entry }) => entry);
}

const sourcesLike = (view: FleetView, cluster: string, lead: FluxObject): Entry[] =>
  gitSources(view, cluster).filter(({ object }) => trackedRefOf(object).key === trackedRefOf(lead).key);

async function chooseCommit(
  request: RolloutRequest,
  cluster: string,
  { view, revisions }: Planning,
): Promise<{ source: FluxObject; commit: string | null }> {
  const wanted = request.repository && [request.repository, repositoryKey(request.repository)];
  const candidates = gitSources(view, cluster)
    .map(({ object }) => object)
    .filter((object) => !wanted || wanted.includes(trackedRefOf(object).repository));
  const [first] = candidates;
  if (!first)
    throw conflict(
      'no-source',
      `${cluster} has no GitRepository that follows a branch${wanted ? ' of that repository' : ''}.`,
    );
  const head = await revisions.head(first);
  if (!request.commit || request.commit.toLowerCase() === 'head') return { source: first, commit: head };

  const found = await revisions.resolve(view, request.commit).catch((error: unknown) => {
    throw error instanceof UserError ? badParameter('commit', error.message) : error;
  });
  const alike = candidates.filter((object) => found?.repositories.includes(trackedRefOf(object).repository));
  const onItsBranch = (object: FluxObject): boolean =>
    revisions.contains(object, revisions.newest(object), found?.sha ?? '') === true;
  const source = alike.find(onItsBranch) ?? alike[0];
  if (found && source) return { source, commit: found.sha };
  const prefix = pastedCommit(request.commit);
  if (found || head) throw badParameter('commit', `${prefix} is not a commit of ${first.source?.url}.`);
  // With no git access, a commit that no cluster has fetched yet cannot be known: the fetch will tell.
  return { source: first, commit: prefix };
}

/** A parent comes before what it applied, since it may change that. */
function inDependencyOrder(view: FleetView, entries: Entry[]): Entry[][] {
  const before = ({ object }: Entry): Entry[] => object.dependsOn.flatMap((ref) => view.get(ref) ?? []);
  const after = new Map<Entry, Entry[]>(entries.map((entry) => [entry, []]));
  for (const entry of entries) {
    const parent = entry.object.owner && view.get(entry.object.owner);
    // A parent that waits for its children's health cannot end before they have run.
    const leads = parent && parent !== entry && !parent.object.kustomization?.checksHealth ? [parent] : [];
    for (const earlier of [...before(entry), ...leads]) after.get(earlier)?.push(entry);
  }
  return waves(entries, (entry) => after.get(entry) ?? []).map((wave) =>
    wave.sort((a, b) => compareRefs(a.object, b.object)),
  );
}

function applierWarnings(cluster: string, appliers: Entry[]): Warning[] {
  const warning = (code: string, applies: (resource: Resource) => boolean, consequence: string): Warning[] => {
    const names = appliers
      .filter(({ resource }) => applies(resource))
      .map(({ object }) => object.name)
      .sort();
    const listed = names.length > 4 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ');
    return names.length > 0 ? [{ code, summary: `${consequence} on ${cluster}: ${listed}.` }] : [];
  };
  return [
    ...warning('suspended', ({ status }) => status === 'suspended', 'Suspended, and so left out'),
    ...warning(
      'failing',
      ({ status }) => status === 'failed' || status === 'blocked',
      'Unless this commit mends them, the rollout stops at what is failing',
    ),
    ...warning(
      'cut-off',
      hasBrokenSource,
      'Ready, but out of reach of any change, as their source is missing or failing',
    ),
  ];
}
