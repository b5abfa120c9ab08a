/** Finds Flux's controllers. The project neither ships nor builds them. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { z } from 'zod';
import { findProgram, PATH_FOLDERS } from '../binaries';

export const REQUIRED = ['source-controller', 'kustomize-controller', 'helm-controller'] as const;
export const OPTIONAL = [
  'notification-controller',
  'image-reflector-controller',
  'image-automation-controller',
  'source-watcher',
] as const;

export type ControllerName = (typeof REQUIRED)[number] | (typeof OPTIONAL)[number];

export interface Controllers {
  /** The absolute path of each controller that was found. */
  programs: Map<ControllerName, string>;
  /** From `versions.json`, by the name of the controller, and of the distribution as `flux`. */
  versions: Record<string, string>;
  /** The text of each `*.crds.yaml`. */
  crds: string[];
}

/** Looks in the folder, or without one on PATH. Throws, naming each required controller that is missing. */
export function findControllers(folder = process.env.FLUX_CONTROLLERS): Controllers {
  const programs = new Map<ControllerName, string>();
  for (const name of [...REQUIRED, ...OPTIONAL]) {
    const program = findProgram(name, folder ? [folder] : PATH_FOLDERS);
    if (program) programs.set(name, program);
  }
  const missing = REQUIRED.filter((name) => !programs.has(name));
  if (missing.length > 0) {
    throw new Error(
      `Not found ${folder ? `in ${folder}` : 'on PATH'}: ${missing.join(', ')}. ` +
        "Put Flux's controllers on PATH, or name their folder with --controllers or FLUX_CONTROLLERS.",
    );
  }
  if (!folder) return { programs, versions: {}, crds: [] };
  const read = (name: string): string => readFileSync(path.join(folder, name), 'utf8');
  const versions = existsSync(path.join(folder, 'versions.json')) ? JSON.parse(read('versions.json')) : {};
  return {
    programs,
    versions: z.record(z.string(), z.string()).parse(versions),
    crds: readdirSync(folder)
      .filter((name) => name.endsWith('.crds.yaml'))
      .map(read),
  };
}
