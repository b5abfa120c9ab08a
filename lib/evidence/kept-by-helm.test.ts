import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { keptIn } from './kept-by-helm';

const claim = (metadata: object) => ({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata });
const policy = (value: string) => ({ 'helm.sh/resource-policy': value });

test('only an annotation on a document of the manifest keeps an object', () => {
  const documents = [
    claim({ name: 'plain', annotations: policy('keep') }),
    claim({ name: 'elsewhere', namespace: 'db', annotations: policy(' Keep ') }),
    claim({ name: 'label', labels: policy('keep') }),
    { apiVersion: 'v1', kind: 'List', items: [claim({ name: 'listed', annotations: policy('keep') })] },
    { apiVersion: 'apps/v1', kind: 'StatefulSet', metadata: { name: 'db', annotations: policy('keep') } },
  ];
  const sources = [...documents.map((each) => stringify(each)), '# helm.sh/resource-policy: keep\n*nowhere\n'];
  const kept = keptIn({ namespace: 'shop', manifest: sources.map((each) => `---\n# Source: x\n${each}`).join('') });
  expect([...kept].filter((id) => !id.startsWith('_'))).toEqual([
    'shop_plain__PersistentVolumeClaim',
    'db_elsewhere__PersistentVolumeClaim',
    'shop_db_apps_StatefulSet',
  ]);
});
