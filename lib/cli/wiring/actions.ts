import type { Audit } from '../../access/audit';
import type { Views } from '../../access/views';
import { Actions, subjectsOf } from '../../actions/actions';
import { Runner } from '../../actions/runner';
import { RunStore } from '../../actions/store';
import type { Run } from '../../api/action';
import type { Storage } from '../../db/storage';
import type { Clusters } from '../../fleet/collector/clusters';
import { HOUR } from '../../formats/time';
import type { History } from '../../history/history';
import type { Revisions } from '../../revisions/revisions';
import type { Route } from '../../server/route';
import { actionRoutes } from '../../server/routes/actions';
import type { Core } from './core';

const FORGET_EVERY_MS = HOUR;

type Parts = Core & {
  storage: Storage;
  clusters: Clusters;
  audit: Audit;
  views: Views;
  lag: Revisions;
  history: History;
};

export async function wireActions(parts: Parts): Promise<{ routes: Route[] }> {
  const { settings, fleet, clusters, storage, audit, views, topics, log } = parts;
  const store = new RunStore(storage.db);
  const tools = { fleet, clusters, revisions: parts.lag, timeoutMs: settings.actionTimeout };
  const record = async (run: Run): Promise<void> => {
    const { id, action, who, reason: why, state: outcome, message: detail } = run;
    parts.history.recordAction({ id, action, targets: subjectsOf(run), who, why, outcome, detail });
    if (run.state !== 'running') await audit.conclude(run.id, run.state, run.message);
  };
  const runner = new Runner({ store, tools, leadership: storage.leadership, topics, log, record });
  await runner.takeUp();

  const forgetting = setInterval(
    () => store.forgetBefore(Date.now() - settings.retention).catch(() => {}),
    FORGET_EVERY_MS,
  ).unref();
  parts.onStop(() => {
    clearInterval(forgetting);
    return runner.stop();
  });
  return { routes: actionRoutes(new Actions({ views, audit, store, runner, tools, topics }), views) };
}
