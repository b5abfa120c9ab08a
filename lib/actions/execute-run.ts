import pLimit from 'p-limit';
import type { Run, Step } from '../api/action';
import { messageOf } from '../errors/user-error';
import { fetchesGit } from '../flux/kinds';
import { redactText } from '../flux/redact';
import { isWholeCluster } from '../flux/ref';
import { shortSha } from '../flux/revision';
import { plural } from '../formats/plural';
import { reconcile, resume, suspend } from './reconcile-suspend-resume';
import { checkPods, checkReady } from './rollout-checks';
import { applyKustomization, fetchCommit, fetchHead, upgradeRelease } from './rollout-steps';
import { failed, type Outcome, skipped } from './step';
import type { StepContext } from './step-context';

const STEPS_AT_ONCE = 10;

const hasFailed = ({ state }: Pick<Step, 'state'>): boolean => state === 'failed' || state === 'timed-out';

async function perform(context: StepContext, step: Step): Promise<Outcome> {
  const { target, operation } = step;
  switch (operation) {
    case 'reconcile': {
      const object = context.fleet.view.get(target)?.object;
      if (!object || !fetchesGit(object.kind)) return reconcile(context, target, step);
      return fetchCommit(context, target, await context.revisions.head(object), false);
    }
    case 'fetch':
      return fetchHead(context, target);
    case 'suspend':
      return suspend(context, target);
    case 'resume':
      return resume(context, target);
    case 'apply':
      return applyKustomization(context, target);
    case 'upgrade':
      return upgradeRelease(context, target);
    case 'check-ready':
      return checkReady(context, target);
    case 'check-pods':
      return checkPods(context, target);
  }
}

/** Runs the steps stage by stage, changing them in place. It returns early, with steps open, if the signal aborts. */
export async function execute(base: Omit<StepContext, 'report'>, changed: () => void): Promise<void> {
  const { run } = base;
  const halt = new AbortController();
  const signal = AbortSignal.any([base.signal, halt.signal]);
  const limit = pLimit(STEPS_AT_ONCE);

  const runStep = async (step: Step): Promise<void> => {
    if (signal.aborted) return;
    const need = step.needs === null ? undefined : run.steps[step.needs];
    Object.assign(step, { state: 'running', startedAt: new Date().toISOString() });
    changed();
    const report = (message: string): void => {
      if (step.message === message) return;
      step.message = message;
      changed();
    };
    const outcome =
      need && need.state !== 'succeeded'
        ? skipped('Not reconciled, since its source did not fetch.')
        : await perform({ ...base, signal, report }, step).catch((error: unknown) =>
            signal.aborted ? null : failed(redactText(messageOf(error))),
          );
    if (!outcome) return;
    Object.assign(step, outcome, { endedAt: new Date().toISOString() });
    if (run.action === 'rollout' && hasFailed(outcome)) halt.abort();
    changed();
  };

  const stages: Step[][] = [];
  for (const step of run.steps.filter(({ state }) => state === 'pending')) {
    stages[step.stage] ??= [];
    stages[step.stage]?.push(step);
  }
  for (const stage of stages.filter(Boolean)) await limit.map(stage, runStep);
}

/** Closes the run, and any step that is still open. */
export function conclude(run: Run, stop: { stopped: NonNullable<Run['stopped']>; message: string } | null): void {
  const failures = run.steps.filter(hasFailed);
  for (const step of run.steps) {
    if (step.state === 'running') Object.assign(step, skipped('No longer awaited; Flux may still finish it.'));
    if (step.state === 'pending') Object.assign(step, skipped('Not started.'));
  }
  const [first] = failures;
  run.endedAt = new Date().toISOString();
  run.stopped = stop?.stopped ?? null;
  run.state = stop || failures.some(({ state }) => state === 'failed') ? 'failed' : first ? 'timed-out' : 'succeeded';
  run.message = stop?.message ?? (first ? describeFailure(run, first, failures.length) : describeSuccess(run));
}

function describeFailure({ action, steps }: Run, { target, message }: Step, failures: number): string {
  const where = isWholeCluster(target) ? target.cluster : `${target.name} on ${target.cluster}`;
  if (action === 'rollout') return `Stopped at ${where}. ${message}`;
  return steps.length === 1
    ? (message ?? '')
    : `${failures > 1 ? `${failures} steps failed. ` : ''}${where}: ${message}`;
}

function describeSuccess({ action, steps, commit, rollout, clusters, warnings }: Run): string {
  if (action === 'rollout') {
    const wasSkipped = (check: Step['operation']): boolean =>
      steps.some(({ operation, state }) => operation === check && state === 'skipped');
    const where = clusters.length > 3 ? plural(clusters.length, 'cluster') : clusters.join(' and ');
    const asked = rollout?.requested && !commit?.startsWith(rollout.requested) ? rollout.requested : null;
    const what = `${commit ? shortSha(commit) : 'The head'}${asked ? `, which contains ${shortSha(asked)},` : ''}`;
    return [
      wasSkipped('check-ready')
        ? `${what} is applied on ${where}, except by what is suspended.`
        : `${what} is applied and ready on ${where}.`,
      ...(wasSkipped('check-pods') ? ['Not all Pods could be checked.'] : []),
      ...warnings
        .flatMap(({ code, summary }) => (['suspended', 'failing-before'].includes(code) ? summary : []))
        .slice(0, 3),
    ].join(' ');
  }
  const needed = new Set(steps.map(({ needs }) => needs));
  const last = steps.filter((_, i) => !needed.has(i));
  const result = last.length === 1 ? (last[0]?.message ?? '') : `Done for ${plural(last.length, 'object')}.`;
  const caveats = warnings.filter(({ code }) => code === 'source-behind' || code === 'parent-will-undo');
  return [result, ...caveats.slice(0, 1).map(({ summary }) => summary)].join(' ');
}
