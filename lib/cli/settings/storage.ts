import { z } from 'zod';
import { durationOption, option, pathOption } from './setting';

export const storageSettings = {
  dataDir: pathOption('folder', "Where the database and git mirrors are kept (default: the user's data directory)"),
  retention: durationOption('How long history is kept', '90d'),
  maxHistorySize: option('size', 'How large history may grow (default: 1GB)', z.string().default('1GB')),
};
