import type { FinalizerAdvice, Terminating } from '../../api/deletion';
import type { Diagnosis } from '../../api/diagnosis';

const WARNING = ' Removing a finalizer with the JSON patch is a last resort. ';

/** For readers of the diagnosis alone: the command never comes without its price. */
export function withLastResort(diagnosis: Diagnosis, advice: FinalizerAdvice[]): Diagnosis {
  const offered = advice.filter(({ lastResort }) => lastResort);
  if (offered.length === 0) return diagnosis;
  return {
    ...diagnosis,
    remedy: `${diagnosis.remedy}${WARNING}${[...new Set(offered.map(({ abandons }) => abandons))].join(' ')}`,
    commands: [...diagnosis.commands, ...offered.flatMap(({ lastResort }) => lastResort ?? [])],
  };
}

/** For a page, which shows the last resort apart and folded. */
export const safeDiagnosis = ({ diagnosis, advice }: Terminating): Diagnosis | null =>
  diagnosis && {
    ...diagnosis,
    remedy: diagnosis.remedy.split(WARNING)[0] ?? '',
    commands: diagnosis.commands.filter((each) => !advice.some(({ lastResort }) => lastResort === each)),
  };
