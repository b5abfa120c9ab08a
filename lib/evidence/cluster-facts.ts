import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { ALLOWED } from '../access/viewer';
import type { Facts } from '../analysis/diagnosis/facts';
import { flatten } from '../analysis/diagnosis/message';
import { type PodTrouble, worstTrouble } from '../analysis/diagnosis/pod-trouble';
import { awaited } from '../analysis/diagnosis/workloads';
import type { Ref } from '../api/ref';
import type { Clusters } from '../fleet/collector/clusters';
import type { Fleet } from '../fleet/fleet';
import { conditionOf, type FluxObject } from '../flux/object';
import { refKey, toRef } from '../flux/ref';
import { accountExists } from './accounts';
import { isWorkload, labelledItems, readBranches, recordedItems } from './inventory';
import { Reader } from './reader';

const REFRESH_MS = 30_000;
/** In a wider outage the rest are diagnosed from their messages alone. */
const MAX_QUESTIONS = 200;
const MAX_WORKLOADS = 20;

interface Question {
  ref: Ref;
  /** An answer about anything else is dropped. */
  about: string;
  lookUp(reader: Reader, object: FluxObject): Promise<unknown>;
  answer: unknown;
  /** The failed attempt that it was last asked for. */
  attempt: string | undefined;
  busy: boolean;
}

function attemptOf(object: FluxObject): string | undefined {
  const ready = conditionOf(object, 'Ready');
  return ready?.status === 'False' ? `${ready.lastTransitionTime} ${object.lastHandledReconcileAt}` : undefined;
}

async function findFailingPod(reader: Reader, object: FluxObject): Promise<PodTrouble | null> {
  const notes = new Set<string>();
  const recorded = recordedItems(object);
  const named = object.conditions.flatMap(({ status, message }) =>
    status === 'False' ? awaited(flatten(message)) : [],
  );
  // Where the message names what it waited for, a Pod of anything else is not the cause.
  const suspects = named.map((each) => ({
    ...each,
    group:
      recorded.find(({ kind, name }) => kind === each.kind && name === each.name)?.group ??
      (each.kind === 'Job' ? 'batch' : 'apps'),
  }));
  // A CronJob's failed runs hold up no release.
  const applied = async (): Promise<typeof recorded> =>
    (object.release ? await labelledItems(reader, notes, object) : [])
      .concat(recorded)
      .filter((item) => isWorkload(item) && item.kind !== 'CronJob');
  const items = new Map(
    (suspects.length > 0 ? suspects : await applied()).map((item) => [
      `${item.kind}/${item.namespace}/${item.name}`,
      item,
    ]),
  );
  const branches = await readBranches(reader, notes, [...items.values()].slice(0, MAX_WORKLOADS));
  return worstTrouble(branches.flatMap(({ node, troubles }) => (node.health === 'ready' ? [] : troubles)));
}

/** Answers the rules from a cache, and fills it in the background for as long as the object that asked keeps failing. */
export class ClusterFacts implements Facts {
  private readonly questions = new Map<string, Question>();
  private readonly limit = pLimit(4);
  private readonly timer: NodeJS.Timeout;

  constructor(
    private readonly clusters: Clusters,
    private readonly fleet: Pick<Fleet, 'view' | 'refresh'>,
    private readonly log: Pick<Logger, 'error'>,
  ) {
    this.timer = setInterval(() => {
      for (const [key, question] of this.questions) this.settle(key, question);
    }, REFRESH_MS).unref();
  }

  accountExists(object: FluxObject, { namespace, name }: { namespace: string; name: string }): boolean | null {
    return this.ask(object, `${namespace}/${name}`, (reader) => accountExists(reader, { namespace, name }));
  }

  failingPod(object: FluxObject): PodTrouble | null {
    return this.ask(object, `pod of ${object.generation} ${object.attemptedRevision}`, findFailingPod);
  }

  stop(): void {
    clearInterval(this.timer);
    this.questions.clear();
  }

  private ask<T>(
    object: FluxObject,
    about: string,
    lookUp: (reader: Reader, object: FluxObject) => Promise<T | null>,
  ): T | null {
    const key = refKey(object);
    const known = this.questions.get(key);
    const attempt = attemptOf(object) ?? known?.attempt;
    if (known?.about === about) {
      // Whoever mends the cause and reconciles must not be told the old cause.
      if (known.attempt !== attempt) this.settle(key, Object.assign(known, { attempt }));
      return known.answer as T | null;
    }
    if (!known && this.questions.size >= MAX_QUESTIONS) return null;
    const question: Question = { ref: toRef(object), about, lookUp, answer: null, attempt, busy: false };
    this.questions.set(key, question);
    this.settle(key, question);
    return null;
  }

  private settle(key: string, question: Question): void {
    if (question.busy) return;
    question.busy = true;
    const { attempt } = question;
    this.limit(async () => {
      if (this.questions.get(key) !== question) return;
      const entry = this.fleet.view.get(question.ref);
      if (!entry?.resource.diagnosis) return void this.questions.delete(key);
      if (entry.resource.stale) return;
      const answer = await question.lookUp(
        new Reader(this.clusters, question.ref.cluster, async () => ALLOWED),
        entry.object,
      );
      if (this.questions.get(key) !== question || isDeepStrictEqual(answer, question.answer)) return;
      question.answer = answer;
      this.fleet.refresh([question.ref]);
    })
      .catch((error: unknown) => this.log.error({ err: error }, 'a lookup for a diagnosis failed'))
      .finally(() => {
        question.busy = false;
        if (question.attempt !== attempt) this.settle(key, question);
      });
  }
}
