import type { Ref } from '../../../api/ref';
import { fluxKind } from '../../../flux/kinds';
import type { FluxObject } from '../../../flux/object';
import { refKey } from '../../../flux/ref';
import { Backlinks } from '../../view/backlinks';
import { IN_A_ROW } from './repeated-changes';

/** The flux CLI and Headway ask for a run with a time in this form, and a Receiver with one in Go's own. */
const BY_HAND = /^\d{4}-\d\d-\d\dT/;

const notifiedBy = (object: FluxObject | undefined): Ref[] =>
  object?.kind === 'Receiver' ? (object.notification?.resources ?? []) : [];

/** For the sources that a Receiver names: how many revisions each has found by polling since its last webhook. */
export class PolledSources {
  private readonly receivers = new Backlinks();
  private readonly polled = new Map<string, number>();

  /** Gives the keys of the Receivers that name it. */
  noteChange(key: string, before: FluxObject | undefined, after: FluxObject | undefined): Iterable<string> {
    for (const ref of notifiedBy(before)) this.receivers.delete(refKey(ref), key);
    for (const ref of notifiedBy(after)) this.receivers.add(refKey(ref), key);
    const receivers = this.receivers.of(key);
    if (!before) return receivers;
    const requested = after?.requestedAt !== before.requestedAt;
    if (!after || receivers.size === 0 || (requested && !BY_HAND.test(after.requestedAt ?? '')))
      this.polled.delete(key);
    else if (!requested && foundByPolling(before, after)) this.polled.set(key, (this.polled.get(key) ?? 0) + 1);
    return receivers;
  }

  /** For a source that was known, before a restart, to get no webhook. */
  remember(source: Ref): void {
    this.polled.set(refKey(source), IN_A_ROW);
  }

  /** A poll may come before the webhook now and then, but the webhook still ends the count. */
  getsNoWebhook(source: Ref): boolean {
    return (this.polled.get(refKey(source)) ?? 0) >= IN_A_ROW;
  }
}

const foundByPolling = (before: FluxObject, after: FluxObject): boolean =>
  fluxKind(after.kind)?.revisions !== undefined &&
  before.revision !== null &&
  after.revision !== before.revision &&
  before.observedGeneration === after.generation &&
  (before.requestedAt === null || before.requestedAt === before.lastHandledReconcileAt);
