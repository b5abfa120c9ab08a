'use client';

import { useParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { ObjectMissing } from '../../../../_object/object-missing';
import { type RouteParams, refOf } from '../../../../_object/ref-from-url';

export default function NoSuchObject(): ReactNode {
  return <ObjectMissing target={refOf(useParams<RouteParams>())} />;
}
