import type { ReactNode } from 'react';
import { Prefetch } from '@/app/_data/prefetch';
import { apiUrl, decodeSegment } from '@/app/_data/url';
import { pastedCommit, shortSha } from '@/lib/flux/revision';
import { CommitView } from './commit-view';

interface CommitProps {
  params: Promise<{ sha: string }>;
}

export async function generateMetadata({ params }: CommitProps): Promise<{ title: string }> {
  return { title: `Commit ${shortSha(pastedCommit(decodeSegment((await params).sha)) ?? '')}`.trim() };
}

export default async function CommitPage({ params }: CommitProps): Promise<ReactNode> {
  const url = apiUrl(`commits/${encodeURIComponent(decodeSegment((await params).sha))}`);
  return (
    <Prefetch urls={[url]}>
      <CommitView url={url} />
    </Prefetch>
  );
}
