import { conditionOf } from '../../../flux/object';
import { MINUTE } from '../../../formats/time';
import { describe } from '../../diagnosis/remedy-commands';
import { sentence } from '../../permissions/mentions';
import type { Check } from './check';

/** A dependency may well take this long to roll out. */
const PATIENCE_MS = 15 * MINUTE;

export const readyExprFalse: Check = {
  code: 'ready-expr-false',
  title: 'A dependency does not meet its condition',
  explainsDelay: true,
  find({ object, since, context }) {
    const ready = object.readyExprs.length > 0 ? conditionOf(object, 'Ready') : undefined;
    if (ready?.status !== 'False' || !ready.message.includes('according to readyExpr')) return null;
    const began = Math.min(...[since, ready.lastTransitionTime].flatMap((time) => (time ? Date.parse(time) : [])));
    const unmet = object.readyExprs.find(({ dependency: { namespace, name } }) =>
      ready.message.includes(`'${namespace}/${name}'`),
    );
    if (!unmet || context.now - began <= PATIENCE_MS) return null;
    return {
      summary: sentence`It has waited for more than 15 minutes for ${unmet.dependency} to meet \`${unmet.expression.replace(/\s+/g, ' ')}\`, and applies nothing meanwhile.`,
      remedy:
        'Compare the `readyExpr` with the present state of the dependency, and correct whichever is wrong. Flux waits for ever, and never reports the wait as a failure.',
      commands: [describe(unmet.dependency), describe(object)],
    };
  },
};
