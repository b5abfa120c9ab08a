import { identityFile } from '../../fleet/collector/cluster-identities';
import type { Clusters } from '../../fleet/collector/clusters';
import { startCollectors } from '../../fleet/collector/start-collectors';
import { type Scans, startScans } from '../../fleet/scan/start-scans';
import type { Core } from './core';

export function wireCollectors(core: Core): Clusters {
  const { settings, log } = core;
  const clusters = startCollectors(
    {
      ...settings,
      lookup: core.lookup,
      timings: core.collectorTimings,
      identityFile: identityFile(settings.dataDir),
      onNotices(notices) {
        for (const { code, summary } of notices) log.warn({ code }, summary);
        core.topics.publish('fleet');
      },
      onState({ name, state, problem }) {
        if (problem) log.warn({ cluster: name, state, code: problem.code }, problem.summary);
        else log.debug({ cluster: name, state }, `${name} is ${state}`);
      },
    },
    core.fleet,
  );
  core.addNotices(clusters.notices);
  core.onStop(clusters.stop);
  return clusters;
}

export function wireScans({ settings, fleet, log, topics, onStop }: Core, clusters: Clusters): Scans {
  const scans = startScans({
    fleet,
    clusters,
    log,
    intervalMs: settings.sweepInterval,
    stuckAfterMs: settings.stuckAfter,
    onCoverage: () => topics.publish('fleet'),
  });
  onStop(scans.stop);
  return scans;
}
