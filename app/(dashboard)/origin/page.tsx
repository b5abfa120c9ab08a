import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { OriginView } from './origin-view';

export const metadata: Metadata = { title: 'Who put this here?' };

export default function OriginPage(): ReactNode {
  return <OriginView />;
}
