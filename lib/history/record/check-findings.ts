import { CHECK_TITLES } from '../../analysis/status/checks/registry';
import type { FleetBatch } from '../../fleet/change-batch';
import { toRef } from '../../flux/ref';
import type { WarningRecord } from './actions-and-warnings';

/** A row for each warning of a check that is new in this batch. The title stands for the summary, which may name others. */
export const newFindings = ({ entries, at }: FleetBatch): WarningRecord[] =>
  entries.flatMap(({ before, after }) => {
    if (!after || after.resource.stale) return [];
    const { warnings, uid, revision } = after.resource;
    return warnings.flatMap(({ code }) => {
      const title = CHECK_TITLES.get(code);
      if (!title || before?.resource.warnings.some((each) => each.code === code)) return [];
      return { ref: toRef(after.resource), uid, reason: code, message: `${title}.`, revision, at, count: 1 };
    });
  });
