import { durationOption } from './setting';

const sweepInterval = durationOption('How often every kind is searched for Terminating and leftover objects', '60s');

export const deletionSettings = {
  stuckAfter: durationOption('How long an object may be Terminating before it is stuck', '5m'),
  sweepInterval: { ...sweepInterval, schema: sweepInterval.schema.refine((ms) => ms > 0, 'must be longer than zero') },
};
