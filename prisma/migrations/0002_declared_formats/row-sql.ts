/** The SQL that turns an old row `o` into a new one. */

/** A chunk is about 1,000 rows that lie together on disk: a range of rowids, or of pages. */
export const DIALECTS = {
  sqlite: {
    rowId: 'o.rowid',
    chunks: (table: string) =>
      `SELECT json_array(MIN(rowid) / 1000, (SELECT MAX(rowid) FROM ${table}) / 1000) FROM ${table}`,
    chunk: (n: number) => `o.rowid >= ${n * 1000} AND o.rowid < ${(n + 1) * 1000}`,
    asJson: (columns: string) => `json_group_array(json_array(${columns}))`,
    converted: 'SELECT CAST(key AS INTEGER) AS id, value FROM json_each($1)',
    quoted: (text: string) => `json_quote(${text})`,
    contains: (text: string, part: string) => `instr(${text}, ${part}) > 0`,
  },
  postgresql: {
    rowId: 'o.ctid',
    chunks: (table: string) =>
      `SELECT json_build_array(0, pg_relation_size('${table}') / current_setting('block_size')::int / 100)::text`,
    chunk: (n: number) => `o.ctid >= '(${n * 100},0)' AND o.ctid < '(${(n + 1) * 100},0)'`,
    asJson: (columns: string) => `json_agg(json_build_array(${columns}))::text`,
    converted: 'SELECT key::tid AS id, value FROM json_each_text($1::json)',
    quoted: (text: string) => `to_json(${text})::text`,
    contains: (text: string, part: string) => `strpos(${text}, ${part}) > 0`,
  },
};

export type Dialect = (typeof DIALECTS)[keyof typeof DIALECTS];

/** A chunk of an old table, each row with the text `j.value` that the JSON object `$1` has under its id, if any. */
export const withConverted = ({ converted, rowId }: Dialect, table: string, chunk: string): string =>
  `"${table}" o LEFT JOIN (WITH c AS MATERIALIZED (${converted}) SELECT * FROM c) j ON j.id = ${rowId} WHERE ${chunk}`;

/** In an old patch's text, U+0001 stood for the row's message and U+0002 for its revision, escaped as in JSON. */
function newPatch({ quoted }: Dialect): string {
  const escaped = (column: string): string => {
    const json = quoted(`COALESCE(o."${column}", '')`);
    return `substr(${json}, 2, length(${json}) - 2)`;
  };
  // Members with these names never hold an array, so a match is a replacement by the whole column.
  const replacements = [
    [`'"message":["\u0001"]'`, `'"message":"message"'`],
    [`'evision":["\u0002"]'`, `'evision":"revision"'`],
    [`'\u0001'`, escaped('message')],
    [`'\u0002'`, escaped('revision')],
  ];
  const patch = replacements.reduce((text, [from, to]) => `replace(${text}, ${from}, ${to})`, 'o."state"');
  return `CASE WHEN j.value IS NOT NULL THEN j.value || substr(${patch}, 2)
    WHEN o."event" IN ('opened', 'detail') THEN replace(${patch}, '"witnesses":', '"affectedSample":') ELSE ${patch} END`;
}

/** Every sentence is a `summary`, in the base or the patch. A short column may stand for a part of that member's name. */
export const mayHaveSentences = ({ contains }: Dialect): string =>
  `o."state" IS NOT NULL AND (EXISTS (SELECT 1 FROM "OldBaseWithSentences" s WHERE s."subjectId" = o."subjectId")
    OR o."state" LIKE '%summary":"%' OR o."state" LIKE '%summary":["%'
    OR ${contains(`'summary":["'`, 'o."message"')} OR ${contains(`'summary":["'`, 'o."revision"')})`;

/** An action kept its id in `uid`, its verb in `reason`, its reason in `message` and its outcome in `cause`. */
const ofAction = (column: string): string => `CASE WHEN o."event" = 'action' THEN o."${column}" END`;
const ofOthers = (column: string): string => `CASE WHEN o."event" <> 'action' THEN o."${column}" END`;

const KEPT = [
  'subjectId',
  'at',
  'event',
  'previous',
  'revision',
  'newRevision',
  'actor',
  'note',
  'since',
  'gapFrom',
  'count',
  'lastAt',
];

/** Where `$1` has a text for a row, that takes the place of its patch's opening brace. */
export function insertRows(dialect: Dialect, chunk: string): string {
  const columns = {
    ...Object.fromEntries(KEPT.map((name) => [name, `o."${name}"`])),
    ...Object.fromEntries(['uid', 'reason', 'message', 'cause'].map((name) => [name, ofOthers(name)])),
    actionVerb: ofAction('reason'),
    actionWhy: ofAction('message'),
    actionOutcome: ofAction('cause'),
    lineId: 'CAST(o."line" AS BIGINT)',
    formatVersion: '1',
    patch: newPatch(dialect),
  };
  return `INSERT INTO "HistoryRow" ("${Object.keys(columns).join('", "')}") SELECT ${Object.values(columns)}
    FROM ${withConverted(dialect, 'OldHistoryRow', chunk)}`;
}
