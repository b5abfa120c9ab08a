import type { ReactNode } from 'react';
import type { Rollout } from '@/lib/api/action';
import { shortSha } from '@/lib/flux/revision';
import { plural } from '@/lib/formats/plural';

/** What a rollout brings to the cluster that is furthest behind. */
export function BroughtCommits({ rollout: { commits, commitCount } }: { rollout: Rollout }): ReactNode {
  if (commits.length === 0) return null;
  return (
    <section className="grid grid-cols-1 gap-1">
      <h3 className="font-medium">Brings {plural(commitCount, 'commit')}</h3>
      <ul className="grid grid-cols-1 gap-0.5">
        {commits.map(({ sha, subject }) => (
          <li key={sha} className="flex items-baseline gap-2">
            <span className="font-mono text-muted text-xs">{shortSha(sha)}</span>
            <span className="min-w-0 truncate" title={subject}>
              {subject}
            </span>
          </li>
        ))}
        {commitCount > commits.length && <li className="text-muted">and {commitCount - commits.length} older</li>}
      </ul>
    </section>
  );
}
