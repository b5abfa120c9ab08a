import type { ReactNode } from 'react';
import { NotFound } from '../_ui/not-found';

export default function NotFoundPage(): ReactNode {
  return <NotFound />;
}
