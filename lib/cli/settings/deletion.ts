import { durationOption } from './setting';

export const deletionSettings = {
  stuckAfter: durationOption('How long an object may be Terminating before it is stuck', '5m'),
  sweepInterval: durationOption('How often every kind is searched for Terminating and leftover objects', '60s'),
};
