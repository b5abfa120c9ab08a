import type { ReactNode } from 'react';
import { CoversNotice } from '@/app/_ui/covers';
import { RefLink } from '@/app/_ui/link';
import { Notice } from '@/app/_ui/notice';
import { Panel, RowsPanel } from '@/app/_ui/panel';
import type { Fate, RemovalPreview } from '@/lib/api/removal';
import { refKey } from '@/lib/flux/ref';
import { plural } from '@/lib/formats/plural';
import { ObjectName } from '../object-name';

type RefParts = ('kind' | 'namespace' | 'cluster')[];

const MAX_WAVE_ROWS = 200;

interface AffectedObjectsProps {
  title: string;
  /** The word that leads to the deciding object. */
  through: string;
  objects: { items: Fate[]; total: number };
  show: RefParts;
}

function AffectedObjects({ title, through, objects: { items, total }, show }: AffectedObjectsProps): ReactNode {
  const more = total > items.length && `And ${plural(total - items.length, 'more object')}.`;
  return (
    <RowsPanel title={title} count={total} items={items} more={more}>
      {(object) => (
        <li
          key={`${object.group} ${refKey(object)} ${refKey(object.by)}`}
          className="grid grid-cols-1 gap-x-6 px-4 py-2 md:grid-cols-2"
        >
          <p>
            <ObjectName of={object} withCluster={show.includes('cluster')} />
          </p>
          <p className="text-muted wrap-anywhere">
            {through} {object.by.kind} {object.by.name}. {object.note}
          </p>
        </li>
      )}
    </RowsPanel>
  );
}

function Waves({ waves, show }: { waves: RemovalPreview['waves']; show: RefParts }): ReactNode {
  return (
    <Panel title="Safe order" flush>
      <p className="border-b px-4 py-2 text-muted">
        Flux ignores dependsOn when it deletes. Remove one wave in each commit, and wait until it is gone.
      </p>
      <ol className="divide-y">
        {waves.slice(0, MAX_WAVE_ROWS).map((wave, index) => (
          <li key={wave[0] && refKey(wave[0])} className="flex gap-4 px-4 py-2">
            <span className="w-16 shrink-0 font-medium tabular-nums">Wave {index + 1}</span>
            <ul className="grid min-w-0 flex-1 grid-cols-1 gap-x-6 gap-y-1 md:grid-cols-2">
              {wave.slice(0, MAX_WAVE_ROWS).map((ref) => (
                <li key={refKey(ref)}>
                  <RefLink to={ref} show={show} />
                </li>
              ))}
              {wave.length > MAX_WAVE_ROWS && (
                <li className="text-muted">And {plural(wave.length - MAX_WAVE_ROWS, 'more object')}.</li>
              )}
            </ul>
          </li>
        ))}
      </ol>
      {waves.length > MAX_WAVE_ROWS && (
        <p className="border-t px-4 py-2 text-muted">And {plural(waves.length - MAX_WAVE_ROWS, 'more wave')}.</p>
      )}
    </Panel>
  );
}

export function Preview({ preview }: { preview: RemovalPreview }): ReactNode {
  const { targets, pruned, orphaned, data, dependents, waves, warnings, covers } = preview;
  const unread = covers.omissions.filter(({ code }) => code !== 'hidden');
  const isPartial = covers.omissions.length > 0;
  const severalClusters = targets.some(({ cluster }) => cluster !== targets[0]?.cluster);
  const show: RefParts = severalClusters ? ['kind', 'namespace', 'cluster'] : ['kind', 'namespace'];
  return (
    <>
      <p className="font-semibold text-base/6 tracking-tight">
        This would delete {isPartial && 'at least '}
        {plural(pruned.total, 'object')} and orphan {orphaned.total || (isPartial ? 'none that can be seen' : 'none')}.{' '}
        {data.total > 0 && (
          <span className="inline-block text-warn">{plural(data.total, 'object')} may hold data.</span>
        )}{' '}
        {dependents.total > 0 && (
          <span className="inline-block text-bad">
            {plural(dependents.total, 'Flux object still depends', 'Flux objects still depend')} on what goes.
          </span>
        )}
      </p>
      <CoversNotice covers={{ ...covers, omissions: unread }} />
      {warnings.length > 0 && (
        <div className="grid grid-cols-1 gap-2">
          {warnings.map(({ summary }) => (
            <Notice key={summary}>{summary}</Notice>
          ))}
        </div>
      )}
      <AffectedObjects title="Still depends on it" through="Needs" objects={dependents} show={show} />
      <AffectedObjects title="Holds data" through="Goes with" objects={data} show={show} />
      {waves.length > 1 && <Waves waves={waves} show={show} />}
      <AffectedObjects title="Orphaned" through="Applied by" objects={orphaned} show={show} />
      <AffectedObjects title="Pruned" through="Goes with" objects={pruned} show={show} />
    </>
  );
}
