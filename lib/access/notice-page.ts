import { type Headers, Reply } from '../http/messages';
import { escapeMarkup } from './escape-markup';
import { pageHeaders } from './security-headers';

interface Notice {
  title: string;
  text: string;
  links?: { label: string; href: string }[];
}

const STYLE = `:root{color-scheme:light dark}
body{margin:0;min-height:100dvh;display:grid;place-items:center;font:16px/1.5 system-ui,sans-serif}
main{max-width:28rem;padding:1.5rem}small{font-weight:600;opacity:.7}h1{margin:.25rem 0;font-size:1.375rem}
p{margin:0 0 1.25rem;opacity:.8;overflow-wrap:anywhere}
a{display:inline-block;margin:0 .5rem .5rem 0;padding:.55rem 1rem;border:1px solid #8888;border-radius:.5rem;color:inherit;font-weight:500;text-decoration:none}
a:first-of-type{background:CanvasText;color:Canvas}`;

/** A page for someone who is not signed in. It stands alone, since the dashboard's pages all need a viewer. */
export function noticePage(status: number, { title, text, links = [] }: Notice, headers: Headers = {}): Reply {
  const anchors = links.map(({ label, href }) => `<a href="${escapeMarkup(href)}">${escapeMarkup(label)}</a>`);
  const html = `<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width,initial-scale=1"><meta name="robots" content="noindex">
<link rel="icon" href="data:,"><title>${escapeMarkup(title)} · Headway</title><style>${STYLE}</style>
<main><small>Headway</small><h1>${escapeMarkup(title)}</h1><p>${escapeMarkup(text)}</p>${anchors.join('')}</main></html>`;
  return new Reply(status, { ...pageHeaders(false), 'content-type': 'text/html; charset=utf-8', ...headers }, html);
}
