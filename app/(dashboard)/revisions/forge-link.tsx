import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CommitDetails } from '@/lib/api/commit';
import { shortSha } from '@/lib/flux/revision';

export function ForgeLink({ commit: { sha, url } }: { commit: CommitDetails }): ReactNode {
  if (!url) return null;
  const label = `Open ${shortSha(sha)} on the forge`;
  return (
    <a
      href={url}
      target="_blank"
      rel="noreferrer"
      aria-label={label}
      title={label}
      className="-my-1 inline-flex size-6 shrink-0 items-center justify-center self-center rounded text-muted hover:bg-sunken hover:text-ink"
    >
      <ExternalLink aria-hidden className="size-3" />
    </a>
  );
}
