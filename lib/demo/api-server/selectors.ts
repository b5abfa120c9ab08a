import { record } from '../../formats/json';
import { ApiError, type KubeObject } from '../cluster';

export type Selector = (object: KubeObject) => boolean;

const EQUALITY = /^([\w./-]+)\s*(==?|!=)\s*([^\s=!,()]*)$/;
const SET = /^([\w./-]+)\s+(in|notin)\s*\(([^()]*)\)$/;
const EXISTENCE = /^(!?)\s*([\w./-]+)$/;

const SELECTABLE: Record<string, RegExp> = {
  Event: /^(involvedObject\.(kind|namespace|name|uid|apiVersion)|reason|type)$/,
  Namespace: /^status\.phase$/,
  Pod: /^(spec\.nodeName|status\.phase)$/,
  Secret: /^type$/,
};

const termsOf = (selector: string | null): string[] =>
  (selector?.match(/(?:[^,(]|\([^)]*\)?)+/g) ?? []).map((term) => term.trim());

function labelTerm(term: string): Selector {
  const [, key = '', operator, values = ''] = EQUALITY.exec(term) ?? SET.exec(term) ?? [];
  if (operator) {
    const wanted = values.split(',').map((value) => value.trim());
    const negated = operator === '!=' || operator === 'notin';
    return ({ metadata }) => wanted.some((value) => value === metadata.labels?.[key]) !== negated;
  }
  const [, not, name] = EXISTENCE.exec(term) ?? [];
  if (!name) throw new ApiError(400, 'BadRequest', `unable to parse requirement: ${term}`);
  return ({ metadata }) => (metadata.labels?.[name] === undefined) === (not === '!');
}

function fieldTerm(kind: string, term: string): Selector {
  const [, field, operator, value] = EQUALITY.exec(term) ?? [];
  if (!field) throw new ApiError(400, 'BadRequest', `invalid selector: '${term}'; can't understand '${term}'`);
  if (!/^metadata\.(name|namespace)$/.test(field) && !SELECTABLE[kind]?.test(field)) {
    throw new ApiError(400, 'BadRequest', `field label not supported: ${field}`);
  }
  const path = field.split('.');
  return (object) =>
    ((path.reduce<unknown>((at, key) => record(at)[key], object) ?? '') === value) !== (operator === '!=');
}

export function selectorOf(kind: string, namespace: string | undefined, query: URLSearchParams): Selector {
  const terms = [
    ...termsOf(query.get('labelSelector')).map(labelTerm),
    ...termsOf(query.get('fieldSelector')).map((term) => fieldTerm(kind, term)),
  ];
  return (object) => (!namespace || object.metadata.namespace === namespace) && terms.every((holds) => holds(object));
}
