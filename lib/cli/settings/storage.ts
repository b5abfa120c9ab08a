import { z } from 'zod';
import { duration, option, pathOption } from './setting';

const MIN_BYTES = 1e6;

/** Bytes in `500MB` or `1.5GiB`, or in Kubernetes' `500M` and `2Gi`. */
const size = z.string().transform((value, context) => {
  const [, amount, prefix = '', binary] = /^(\d+(?:\.\d+)?) ?([kmgt])(i?)b?$/i.exec(value) ?? [];
  const bytes = Math.round(Number(amount) * (binary ? 1024 : 1000) ** ('kmgt'.indexOf(prefix.toLowerCase()) + 1));
  if (Number.isNaN(bytes)) context.addIssue('expected a size with its unit, such as 500MB or 2GiB');
  else if (bytes < MIN_BYTES) context.addIssue('expected at least 1MB');
  return bytes;
});

export const storageSettings = {
  dataDir: pathOption('folder', "Where the database and git mirrors are kept (default: the user's data directory)"),
  retention: option(
    'duration',
    'How long history is kept (default: 90d)',
    duration.refine((ms) => ms > 0, 'expected more than zero').prefault('90d'),
  ),
  maxHistorySize: option('size', 'How large history may grow (default: 1GB)', size.prefault('1GB')),
};
