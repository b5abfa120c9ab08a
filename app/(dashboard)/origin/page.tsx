export { OriginView as default } from './origin-view';

export const metadata = { title: 'Who put this here?' };
