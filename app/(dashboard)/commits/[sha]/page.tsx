import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { apiUrl, decodeSegment } from '@/app/_data/url';
import { pastedCommit, shortSha } from '@/lib/flux/revision';
import { CommitView, NoCommit } from './commit-view';

interface CommitProps {
  params: Promise<{ sha: string }>;
}

export async function generateMetadata({ params }: CommitProps): Promise<{ title: string }> {
  return { title: `Commit ${shortSha(pastedCommit(decodeSegment((await params).sha)) ?? '')}`.trim() };
}

export default async function CommitPage({ params }: CommitProps): Promise<ReactNode> {
  const sha = pastedCommit(decodeSegment((await params).sha));
  if (!sha)
    return <NoCommit title="That is not a commit" why="Give a SHA, at least its first 4 digits, or a commit URL." />;
  const url = apiUrl('commits/{sha}', { sha });
  return (
    <Prefetch urls={[url]}>
      <CommitView url={url} />
    </Prefetch>
  );
}
