/** Where Headway is known to be wrong. Each case ends with the right answer, and none is counted as passed. */
import { expect } from 'vitest';
import type { Case } from '../support/case';
import { claim, configMap, yaml } from '../support/manifests';
import { KEEP } from './deletion';
import { drift } from './helm-inputs';
import { deliver, deliverRelease, RELEASE, release, SCANNING, WEB } from './steps';

export const KNOWN_FAULT_CASES: Case[] = [
  {
    name: 'variable-emptied',
    title: 'before Flux 2.9, a variable that is not set becomes nothing',
    flux: '<2.9',
    knownFault: 'nothing says that the variable was not set.',
    async run(t) {
      const files = { 'apps/settings.yaml': yaml(configMap('settings', { url: `https://\${DOMAIN}/` })) };
      await deliver(t, files, { postBuild: { substitute: { ZONE: 'north' } } });
      await t.onCluster(({ folly }) => folly.has('ConfigMap/settings', { data: { url: 'https:///' } }));
      await t.shouldShow({ verdict: 'attention' });
    },
  },
  {
    name: 'drift-left',
    title: 'a release has drifted, and drift detection only warns',
    knownFault: 'the verdict is green.',
    async run(t) {
      await drift(t, 'warn');
      await t.onCluster(({ folly }) => folly.has(WEB, { spec: { replicas: 3 } }));
      await t.shouldShow({ verdict: 'attention' });
    },
  },
  {
    name: 'kept-by-hand',
    title: "Helm's mark `keep` is put on a live claim, and not in the chart",
    settings: SCANNING,
    knownFault: 'the removal preview says that the claim stays, and Helm deletes it.',
    async run(t) {
      await deliverRelease(t, release({ install: { disableWait: true }, values: { extra: [claim('data')] } }));
      await t.onCluster(({ folly }) =>
        folly.patch('PersistentVolumeClaim/data', { metadata: KEEP }, 'kubectl-annotate'),
      );
      const { pruned } = await t.preview(RELEASE);
      const went = await t.delete(RELEASE);
      await t.should(async () => expect(pruned).toEqual(went));
    },
  },
];
