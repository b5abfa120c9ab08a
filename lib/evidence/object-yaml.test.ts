import { expect, it } from 'vitest';
import { objectYaml, specDiff } from './object-yaml';

const provider = (type: string, channel: string) => ({ kind: 'Provider', spec: { type, channel } });

it("masks PagerDuty's routing key, and shows the name of a channel", () => {
  const [here, there] = [provider('pagerduty', 'PLANTED-1'), provider('pagerduty', 'PLANTED-2')];
  const shown = JSON.stringify([objectYaml(here), specDiff(here, there)]);
  expect(shown).not.toContain('PLANTED');
  expect(shown).toContain('[redacted, differs]');
  expect(objectYaml(provider('slack', 'general')).yaml).toContain('channel: general');
});
