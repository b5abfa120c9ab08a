/** Errors of the API server, Helm and their parsers quote the value that they refuse, decrypted and substituted. */

/** Where the value that starts at `from` ends. Each reader goes no further than it consumes, so the whole is linear. */
type Extent = (text: string, from: number) => number;

const toEnd: Extent = (text) => text.length;

const upTo =
  (stop: RegExp): Extent =>
  (text, from) => {
    stop.lastIndex = from;
    return stop.exec(text)?.index ?? text.length;
  };

const toLineEnd = upTo(/\n/g);

/** A Go string, perhaps itself inside one, whose quotes then come with backslashes. */
function quoted(text: string, from: number): number {
  const open = text.indexOf('"', from);
  const depth = open - from + 1;
  let slashes = 0;
  for (let at = open + 1; at < text.length; at++) {
    if (text[at] === '"' && (slashes + 1) % (2 * depth) === depth) return at + 1;
    slashes = text[at] === '\\' ? slashes + 1 : 0;
  }
  return text.length;
}

const startsQuote = (text: string, at: number): boolean =>
  text[at] === '"' || (text[at] === '\\' && /^\\{1,7}"/.test(text.slice(at, at + 8)));

/** A string, a number, JSON, or a Go literal such as `map[string]interface {}{"a":"b"}`. */
const literal: Extent = (text, from) => {
  if (startsQuote(text, from)) return quoted(text, from);
  let depth = 0;
  let at = from;
  while (at < text.length) {
    const char = text.charAt(at);
    if (startsQuote(text, at)) {
      at = quoted(text, at);
      continue;
    }
    if ('{[('.includes(char)) depth++;
    else if ('}])'.includes(char) && --depth < 0) break;
    else if (depth === 0 && (char === '\n' || (':,;'.includes(char) && !text.charAt(at + 1).trim()))) break;
    at++;
  }
  return at;
};

const ECHOES: [marker: RegExp, extent: Extent][] = [
  [
    /Last Helm logs:|apiVersion, kind and name from:|'(?:Kind|apiVersion)' is missing in|missing (?:kind|metadata\.name) in object/,
    toEnd,
  ],
  [
    /(?:Invalid|Unsupported|Duplicate) value: |: Not found: |must be of type \w{1,20}: |invalid map key: |, value: |, given: /,
    literal,
  ],
  [/\b(?:Value: {1,40}|parsing )(?=\\{0,7}")|"value\\{0,7}": ?(?=\\{0,7}")/, literal],
  [/, got (?=&value\.)/, literal],
  // Printed with %v, so nothing marks the value's end.
  [
    /, got (?=&\{|map\[)|range can't iterate over |non-table value |with non table for \S{1,200} |type mismatch on \S{1,200} (?=%!)/,
    toLineEnd,
  ],
  [/error found in #\d{1,9} byte of /, toLineEnd],
  [/error when applying patch:/, upTo(/\sto:\s/g)],
  [/cannot unmarshal (?:!!\w{1,10} (?=`)|number (?=[-\d]))/, upTo(/ into /g)],
  [/unknown anchor /, upTo(/ referenced/g)],
  [/at '\/[^'\n]{0,200}': (?=')/, upTo(/ (?:does not match|is not valid)|\n/g)],
  [/key (?:map )?(?="[^"\n]{1,300}" has no value)/, literal],
];

const ANY_MARKER = new RegExp(ECHOES.map(([marker]) => `(${marker.source})`).join('|'), 'g');

/** Type names, API versions, placeholders, ciphertext and empty values, which explain the error and can hold no secret. */
const HARMLESS =
  /^\s?(?:\\{0,7}"?(?:null|string|integer|number|boolean|object|array|true|false|\$\{\w{1,100}\}|ENC\[AES256_GCM,[\w+/=,:]{1,400}\]|-?[01]|v\d(?:(?:alpha|beta)\d)?|)\\{0,7}"?)$/;

export function redactEchoes(text: string, mark: string): string {
  let result = '';
  let done = 0;
  ANY_MARKER.lastIndex = 0;
  for (let found = ANY_MARKER.exec(text); found; found = ANY_MARKER.exec(text)) {
    const from = ANY_MARKER.lastIndex;
    const extent = ECHOES[found.slice(1).findIndex(Boolean)]?.[1] ?? toEnd;
    const end = extent(text, from);
    const value = text.slice(from, end);
    if (!(value.length < 512 && HARMLESS.test(value))) {
      result += `${text.slice(done, from)}${found[0].endsWith(' ') ? '' : ' '}${mark}`;
      done = end;
    }
    ANY_MARKER.lastIndex = end;
  }
  return result + text.slice(done);
}
