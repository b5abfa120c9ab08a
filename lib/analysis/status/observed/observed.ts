import type { Cluster } from '../../../api/cluster';
import { type FluxObject, trueCondition } from '../../../flux/object';
import { refKey } from '../../../flux/ref';
import type { Entry } from '../../view/entry';
import { isUnserved } from '../serving-controllers';
import { PolledSources } from './polled-sources';
import { RepeatedChanges } from './repeated-changes';
import { SharedItems } from './shared-items';

/** The end of a run proves nothing, since the run may have begun under another label. */
const beganRun = (before: FluxObject, after: FluxObject): boolean =>
  !trueCondition(before, 'Reconciling') &&
  (trueCondition(after, 'Reconciling') !== undefined ||
    after.revision !== before.revision ||
    after.observedGeneration !== before.observedGeneration ||
    after.lastHandledReconcileAt !== before.lastHandledReconcileAt);

/** What no one object's status tells: how one cluster's objects have changed over time, and what they have in common. */
export class Observed {
  readonly repeats = new RepeatedChanges();
  readonly shared = new SharedItems();
  readonly polled = new PolledSources();
  /** When a controller was last seen to begin a run. */
  lastRunAt: number | null = null;
  private readonly runByUnknown = new Set<string>();

  /** Gives the keys of the others whose warnings may change with this object. */
  noteChange(key: string, before: FluxObject | undefined, after: FluxObject | undefined, cluster: Cluster): string[] {
    this.repeats.noteChange(key, before, after);
    if (!before || !after || before.shard !== after.shard) this.runByUnknown.delete(key);
    // A first list is compared with what was stored before a restart.
    else if (cluster.synced && beganRun(before, after)) {
      if (after.kind !== 'FluxReport') this.lastRunAt = Date.now();
      if (isUnserved(after, cluster)) this.runByUnknown.add(key);
    }
    return [...this.shared.noteChange(key, before, after), ...this.polled.noteChange(key, before, after)];
  }

  /** Takes up the counts behind a verdict from before a restart. */
  remember({ key, resource, mentions }: Entry): void {
    for (const { code, summary } of resource.warnings) {
      if (code === 'upgraded-every-run') this.repeats.rememberUpgrades(key);
      if (code !== 'webhook-silent') continue;
      for (const source of mentions.find(({ text }) => text === summary)?.refs ?? []) this.polled.remember(source);
    }
  }

  /** Whether a controller that Headway does not see has run this object. */
  isRunByUnknown(object: FluxObject): boolean {
    return this.runByUnknown.has(refKey(object));
  }
}
