import type { AuditLog } from '../../access/audit-log';
import type { Views } from '../../access/filtered-fleet-views';
import { Actions, targetsOfRun } from '../../actions/actions';
import { RunStore } from '../../actions/run-store';
import { Runner } from '../../actions/runner';
import type { Run } from '../../api/action';
import type { Storage } from '../../db/storage';
import type { Clusters } from '../../fleet/collector/clusters';
import { HOUR } from '../../formats/time';
import type { History } from '../../history/history';
import type { Revisions } from '../../revisions/revisions';
import type { Core } from './core';

/** Tells the writer, whichever replica that is, that a run was stored or cancelled. */
const RUNS_CHANGED = 'runs-changed';

interface Dependencies {
  storage: Storage;
  clusters: Clusters;
  audit: AuditLog;
  views: Views;
  revisions: Revisions;
  history: History;
}

export async function wireActions(core: Core, dependencies: Dependencies): Promise<Actions> {
  const { settings, fleet, topics, log } = core;
  const { storage, clusters, audit, views, revisions, history } = dependencies;
  const store = new RunStore(storage.db);
  const tools = { fleet, clusters, revisions, timeoutMs: settings.actionTimeout };
  const record = async (run: Run): Promise<void> => {
    const { id, action, who, reason: why, state: outcome, message: detail } = run;
    history.recordAction({ id, action, targets: targetsOfRun(run), who, why, outcome, detail });
    if (run.state !== 'running') await audit.conclude(run.id, run.state, run.message);
  };
  const onProgress = (): void => topics.publish('actions');
  const runner = new Runner({ store, tools, leadership: storage.leadership, log, record, onProgress });
  storage.peers.subscribe((message) => (message === null || message === RUNS_CHANGED) && runner.sync());
  await runner.sync();
  const onStored = (): void => {
    void runner.sync();
    storage.peers.send(RUNS_CHANGED);
    onProgress();
  };

  const cleanUp = setInterval(() => store.forgetBefore(Date.now() - settings.retention).catch(() => {}), HOUR).unref();
  core.onStop(() => {
    clearInterval(cleanUp);
    return runner.stop();
  });
  return new Actions({ views, audit, store, runner, tools, onStored });
}
