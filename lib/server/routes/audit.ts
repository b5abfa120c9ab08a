import type { AuditLog } from '../../access/audit-log';
import { AuditEntry, AuditQuery } from '../../api/audit';
import { listOf } from '../../api/list';
import { get } from '../route';

export const auditRoutes = (audit: AuditLog) => [
  get('/api/v1/audit', {
    summary: 'Actions, refusals, status links and tokens: who, what, why and how it ended, newest first',
    query: AuditQuery,
    response: listOf(AuditEntry),
    handle: ({ viewer, query }) => audit.list(viewer, query),
  }),
];
