/** `npm run build`, and npm's `prepare` before it packs the project or installs it from git. */
import { relative } from 'node:path';
import { ROOT } from './build/step.js';
import { EVERYTHING, ensure } from './build/targets.js';

const { npm_command: command = '', npm_config_global: global, npm_config_local_prefix: project = '/' } = process.env;
const installsDependencies = ['install', 'ci'].includes(command) && !global && relative(ROOT, project) === '';

// npm runs `prepare` after a plain `npm install` too, where a build would only be in the way.
if (!installsDependencies) await ensure(EVERYTHING);
