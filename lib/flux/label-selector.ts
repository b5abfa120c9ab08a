export interface Requirement {
  key: string;
  /** Null stands for a label that is absent. */
  accepts(value: string | null): boolean;
}

const MAX_LENGTH = 4096;
const EXISTS = /^(!?) ?([\w./-]+)$/;
const EQUALS = /^([\w./-]+) ?(==?|!=) ?([\w.-]*)$/;
const AMONG = /^([\w./-]+) (in|notin) ?\(([\w., -]*)\)$/;

function requirementOf(term: string): Requirement | null {
  const [, not, name] = EXISTS.exec(term) ?? [];
  if (name) return { key: name, accepts: (value) => (value === null) === (not === '!') };
  const [, key, operator, list = ''] = EQUALS.exec(term) ?? AMONG.exec(term) ?? [];
  const values: (string | null)[] = list.split(',').map((value) => value.trim());
  const negated = operator === '!=' || operator === 'notin';
  return key ? { key, accepts: (value) => values.includes(value) !== negated } : null;
}

/** The requirements of a Kubernetes label selector, all of which must hold; null if it is not one. */
export function parseLabelSelector(selector: string): Requirement[] | null {
  if (selector.length > MAX_LENGTH) return null;
  const terms = selector.replace(/\s+/g, ' ').match(/(?:[^,(]|\([^)]*\)?)+/g) ?? [];
  const requirements = terms.map((term) => requirementOf(term.trim()));
  return requirements.every((each) => each !== null) ? requirements : null;
}
