import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { type Document, LineCounter, parseAllDocuments, visit, type YAMLError } from 'yaml';
import { codeOf, messageOf, UserError } from '../errors/user-error';

/** A shell expands `~`; a settings file, an environment variable and `--flag=~/x` do not. */
export const expandHome = (path: string): string => (/^~($|[/\\])/.test(path) ? join(homedir(), path.slice(1)) : path);

/** WHATWG's `decode`: UTF-8, or what a byte order mark says, such as the UTF-16 that PowerShell's `>` writes. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes);

const READ_ERRORS: Record<string, string> = {
  ENOENT: 'no such file',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder',
};

export function readTextFile(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${READ_ERRORS[codeOf(error) ?? ''] ?? messageOf(error)}`, {
      cause: error,
    });
  }
}

export interface YamlFile {
  /** Null for a file with nothing in it. */
  value: unknown;
  /** `file:line` of the value at this path, for messages. */
  locate(...path: (string | number)[]): string;
}

/** As a number, `007` would lose its zeros and a long id its last digits. */
function keepNumbersAsText(document: Document.Parsed): void {
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'number') node.value = node.source;
    },
  });
}

/** For a line that holds no key, the parser speaks of "implicit keys", which few would understand. */
const describeError = ({ code, message }: YAMLError): string | undefined =>
  code === 'MULTILINE_IMPLICIT_KEY'
    ? 'expected "key: value", not a Markdown fence, other text, or a no-break space after the colon'
    : message.split(/: |\n/)[0];

/** YAML or JSON. Errors give file, line and cause, and never quote the text, which may hold credentials. */
export function readYamlFile(path: string, { numbersAsText = false } = {}): YamlFile {
  const lineCounter = new LineCounter();
  const source = readTextFile(path).replace(/\r\n?/g, '\n');
  const at = (offset: number): string => `${path}:${lineCounter.linePos(offset).line}`;
  const documents: Document.Parsed[] = parseAllDocuments(source, { lineCounter, merge: true, prettyErrors: false });
  const error = documents.flatMap((document) => document.errors)[0];
  if (error) throw new UserError(`${at(error.pos[0])}: not valid YAML: ${describeError(error)}`);

  if (numbersAsText) documents.forEach(keepNumbersAsText);

  let filled: { document: Document.Parsed; value: unknown }[];
  try {
    filled = documents.map((document) => ({ document, value: document.toJS() })).filter(({ value }) => value !== null);
  } catch (cause) {
    throw new UserError(`${path}: not valid YAML: ${messageOf(cause)}`);
  }
  const [first, second] = filled;
  if (second) throw new UserError(`${at(second.document.range[0])}: a second YAML document; the file must hold one`);
  return {
    value: first?.value ?? null,
    locate: (...keys) => {
      const node = first?.document.getIn(keys, true) as { range?: [number] } | undefined;
      return node?.range ? at(node.range[0]) : path;
    },
  };
}
