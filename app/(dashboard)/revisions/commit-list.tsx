import clsx from 'clsx';
import { GitBranch, Package, Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { RolloutButton } from '@/app/_actions/action-buttons';
import { Button } from '@/app/_ui/button';
import { Notice } from '@/app/_ui/notice';
import { Panel } from '@/app/_ui/panel';
import { Revision } from '@/app/_ui/revision';
import { Tag } from '@/app/_ui/status';
import { RelativeTime } from '@/app/_ui/time';
import type { RevisionLine, Stop } from '@/lib/api/revisions';
import { shortSha } from '@/lib/flux/revision';
import { plural } from '@/lib/formats/plural';
import { Positions } from './cluster-positions';
import { ForgeLink } from './forge-link';

/** A repository's commits from the newest down, with each cluster beside the one that it is at. */
export function CommitList({ line, deeper }: { line: RevisionLine; deeper: (() => void) | null }): ReactNode {
  const { repository, pinned, git, stops } = line;
  const name = line.follows === 'commit' ? shortSha(line.name) : line.name;
  const waiting = stops.some(({ positions }) => positions.some(({ lag }) => lag?.behind));
  return (
    <Panel
      title={repository}
      flush
      actions={
        <>
          <Tag icon={pinned ? Pin : line.type === 'oci' ? Package : GitBranch}>
            {pinned ? `Pinned to ${name}` : name}
          </Tag>
          {waiting && line.type === 'git' && !pinned && <RolloutButton repository={repository} size="sm" />}
        </>
      }
    >
      {git?.problem && (
        <div className="px-4 pt-3">
          <Notice tone="warn">
            Git cannot be read, so {git.readAt ? 'newer commits may be missing here' : 'commits are not counted'}:{' '}
            {git.problem}
          </Notice>
        </div>
      )}
      {stops.length === 0 && <p className="px-4 py-3 text-muted">No cluster has fetched anything from it.</p>}
      <ol aria-label={`Revisions of ${name}`} className="px-4 py-2 empty:hidden">
        {stops.map((stop, index) => (
          <Row
            key={stop.revision}
            stop={stop}
            line={line}
            above={stop.placed && stops[index - 1]?.placed === true}
            below={stop.placed && stops[index + 1]?.placed === true}
          />
        ))}
      </ol>
      {!pinned && (
        <div className="flex min-h-9 items-center justify-between gap-4 border-t py-1 pr-2 pl-4 text-muted text-xs">
          <OrderNote line={line} />
          {line.more && deeper && (
            <Button size="sm" variant="ghost" onClick={deeper}>
              Show older
            </Button>
          )}
        </div>
      )}
    </Panel>
  );
}

function OrderNote({ line: { basis, git, type } }: { line: RevisionLine }): ReactNode {
  if (basis === 'git') {
    return (
      <p>
        From git
        {git?.problem && (
          <>
            , last read <RelativeTime time={git.readAt} />
          </>
        )}
        .
      </p>
    );
  }
  const why = git
    ? git.readAt
      ? 'Git does not have this ref.'
      : git.problem
        ? ''
        : 'Git is still being read.'
    : 'With --git, Headway lists the commits too.';
  return <p>In the order that the clusters fetched them. {type === 'git' && why}</p>;
}

interface RowProps {
  stop: Stop;
  line: RevisionLine;
  /** Whether the line goes on in that direction. */
  above: boolean;
  below: boolean;
}

const RAIL = 'absolute left-1 w-0.5 bg-line-strong';

function Row({ stop, line, above, below }: RowProps): ReactNode {
  const { commit, positions, skipped } = stop;
  const held = positions.length > 0;
  return (
    <li>
      {skipped > 0 && (
        <p className="ml-1 border-line-strong border-l-2 border-dotted py-1.5 pl-4.5 text-muted text-xs">
          {plural(skipped, line.basis === 'git' ? 'commit' : 'revision')}
        </p>
      )}
      <div className="relative grid grid-cols-1 gap-1.5 py-1.5 pl-6">
        {above && <span className={clsx(RAIL, 'top-0 h-4')} />}
        {below && <span className={clsx(RAIL, 'top-4 bottom-0')} />}
        <span
          className={clsx(
            'absolute top-2.75 left-0 size-2.5 rounded-full border-2',
            held ? 'border-ink bg-ink' : 'border-line-strong bg-surface',
          )}
        />
        <div className="flex flex-wrap items-baseline gap-x-3 gap-y-0.5">
          <div className="flex min-w-0 flex-1 basis-64 items-baseline gap-3">
            <Revision value={stop.revision} withRef={line.follows === 'semver'} className="shrink-0" />
            {line.type === 'oci' && commit && (
              <span className="shrink-0 text-muted">
                built from <Revision value={commit.sha} />
              </span>
            )}
            {commit?.subject && (
              <span
                title={commit.subject}
                className={clsx('min-w-0', held ? 'line-clamp-2 font-medium wrap-anywhere' : 'truncate')}
              >
                {commit.subject}
              </span>
            )}
            {stop.newest && !line.pinned && (
              <span className="shrink-0">
                <Tag>{line.basis === 'git' && commit?.time ? 'Head' : 'Newest seen'}</Tag>
              </span>
            )}
            {!stop.placed && (
              <span className="shrink-0">
                <Tag>{commit?.time ? 'Not on this ref' : 'Order unknown'}</Tag>
              </span>
            )}
          </div>
          <div className={clsx('flex min-w-0 items-center gap-2 text-muted text-xs', !held && 'max-md:hidden')}>
            {commit?.author && <span className="max-w-40 truncate">{commit.author}</span>}
            {commit?.time ? (
              <RelativeTime time={commit.time} />
            ) : (
              stop.seenAt && (
                <span>
                  first fetched <RelativeTime time={stop.seenAt} />
                </span>
              )
            )}
            {commit && <ForgeLink commit={commit} />}
          </div>
        </div>
        {held && <Positions positions={positions} />}
      </div>
    </li>
  );
}
