import { z } from 'zod';
import { repeatable } from './setting';

export const gitSettings = {
  git: repeatable(
    'source-url[=path-or-url]',
    "Read that source's commits, from the place after = if given",
    z.string(),
  ),
};
