import type { Diff, Yaml } from '../api/evidence';
import { comparingMask, redactObject } from '../flux/redact-object';
import type { JsonObject } from '../formats/json';
import { boundedDiff, diffLines, toYaml } from './yaml-diff';

const MAX_CHARACTERS = 2 * 1024 * 1024;

export function objectYaml(object: JsonObject): Yaml {
  const yaml = toYaml(redactObject(object));
  if (yaml.length <= MAX_CHARACTERS) return { yaml, notes: [] };
  return { yaml: yaml.slice(0, yaml.lastIndexOf('\n', MAX_CHARACTERS) + 1), notes: ['The YAML is cut at 2 MiB.'] };
}

export function specDiff(here: JsonObject, there: JsonObject): Diff {
  const mask = comparingMask();
  return boundedDiff(diffLines(redactObject({ spec: here.spec }, mask), redactObject({ spec: there.spec }, mask), 8));
}
