import { toggle } from './setting';

export const accessSettings = {
  readOnly: toggle('Turn off every action'),
};
