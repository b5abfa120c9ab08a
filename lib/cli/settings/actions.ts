import { durationOption } from './setting';

export const actionSettings = {
  actionTimeout: durationOption('How long each step of an action waits for Flux', '5m'),
};
