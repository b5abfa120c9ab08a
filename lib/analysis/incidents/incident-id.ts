import { createHash } from 'node:crypto';
import type { Ref } from '../../api/ref';
import { localKey } from '../../flux/ref';

/** The id leaves the cluster out, so that the same fault on several clusters is one incident. */
export const incidentId = (root: Ref, cause: string): string =>
  createHash('sha256')
    .update(`${localKey(root)} ${cause}`)
    .digest('hex')
    .slice(0, 12);
