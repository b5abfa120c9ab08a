/** Moves the first release's rows and bases, which the migration's SQL has set aside, into the new tables. */
import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { Connection, Conversion, Statements } from '../conversion';
import { type Entry, MentionFinder } from './mentions';
import { DIALECTS, type Dialect, insertRows, mayHaveSentences, newPatch } from './row-sql';

/** Transactions start small, so that progress shows at once, and grow, since each rewrites much of an index. */
const MAX_CHUNKS_PER_TRANSACTION = 100;

type Members = Record<string, unknown>;
type Patch = [] | [unknown] | 'message' | 'revision' | { [member: string]: Patch };
type Row = [rowId: string | number, subjectId: number, at: number, patch: string, message: unknown, revision: unknown];

/** A copy of history's own, so that later changes to lib cannot alter this migration. */
function applyPatch(base: unknown, patch: Patch, row: Members): unknown {
  if (typeof patch === 'string') return row[patch];
  if (Array.isArray(patch)) return patch[0];
  const members = (Array.isArray(base) ? [...base] : { ...(base as Members) }) as Members;
  for (const name in patch) members[name] = applyPatch(members[name], patch[name] as Patch, row);
  return members;
}

/** Copies one chunk of an old table into the new one. */
class Converter {
  /** Null for a subject that is no Flux object. */
  private readonly bases = new LRUCache<number, { entry: Entry | null }>({ max: 120_000 });

  constructor(
    private readonly dialect: Dialect,
    private readonly mentions: MentionFinder,
  ) {}

  /** SQL converts every patch. Only those with sentences pass through here, to get their mentions. */
  async copyRows(statements: Statements, chunk: string): Promise<void> {
    const { dialect } = this;
    const columns = `${dialect.rowId}, o."subjectId", o."at", ${newPatch(dialect)}, o."message", o."revision"`;
    const rows = await this.select<Row>(
      statements,
      columns,
      `"OldHistoryRow" o WHERE ${chunk} AND ${mayHaveSentences(dialect)}`,
    );
    await this.loadBases(
      statements,
      rows.map(([, subjectId]) => subjectId),
    );
    const patches = rows.flatMap(([id, subjectId, at, text, message, revision]) => {
      const base = this.bases.get(subjectId)?.entry;
      if (!base) return [];
      const patch = JSON.parse(text);
      const row = { message, revision };
      const { conditions = {}, targetNamespace = [base.object.targetNamespace] } = patch.object ?? {};
      const entry = applyPatch(base, { resource: patch.resource ?? {}, object: { conditions, targetNamespace } }, row);
      const mentions = this.mentions.of(entry as Entry, at);
      if (mentions.length === 0) return [];
      return [[id, `${text.slice(0, -1)}${text === '{}' ? '' : ','}"mentions":${JSON.stringify([mentions])}}`]];
    });
    const json = JSON.stringify(Object.fromEntries(patches));
    if (patches.length > 0)
      await statements.value(insertRows('j.value', `${dialect.withConverted('"OldHistoryRow"')} AND ${chunk}`), json);
    const ids = JSON.stringify(Object.fromEntries(patches.map(([id]) => [id, 0])));
    await statements.value(
      insertRows(newPatch(dialect), `"OldHistoryRow" o WHERE ${chunk} AND ${dialect.notConverted}`),
      ids,
    );
  }

  async copyBases(statements: Statements, chunk: string): Promise<void> {
    const { rowId, withConverted } = this.dialect;
    const bases = await this.select<[string, string]>(
      statements,
      `${rowId}, o."state"`,
      `"OldHistoryBase" o WHERE ${chunk}`,
    );
    const states = bases.map(([id, text]) => {
      const { key, witnesses, ...state } = JSON.parse(text);
      const ofEntry = key && { object: { ...state.object, inventory: undefined }, mentions: [] };
      return [id, JSON.stringify({ ...state, ...ofEntry, affectedSample: witnesses })];
    });
    await statements.value(
      `INSERT INTO "HistoryBase" ("subjectId", "state") SELECT o."subjectId", j.value FROM ${withConverted('"OldHistoryBase"')} AND ${chunk}`,
      JSON.stringify(Object.fromEntries(states)),
    );
  }

  private async loadBases(statements: Statements, ids: number[]): Promise<void> {
    const missing = [...new Set(ids)].filter((id) => !this.bases.get(id));
    if (missing.length === 0) return;
    const from = `"OldHistoryBase" WHERE "subjectId" IN (${missing})`;
    for (const [id, text] of await this.select<[number, string]>(statements, '"subjectId", "state"', from)) {
      const { key, resource, object } = JSON.parse(text);
      if (!key) this.bases.set(id, { entry: null });
      else {
        const { cluster, kind, namespace, name, targetNamespace, conditions } = object;
        this.bases.set(id, {
          entry: { resource, object: { cluster, kind, namespace, name, targetNamespace, conditions } },
        });
      }
    }
  }

  private async select<T>({ value }: Statements, columns: string, from: string): Promise<T[]> {
    return JSON.parse(String((await value(`SELECT ${this.dialect.asJson(columns)} FROM ${from}`)) ?? '[]'));
  }
}

export const convert: Conversion['convert'] = async ({ provider, transaction }: Connection, onProgress) => {
  const dialect = DIALECTS[provider];
  const read = (sql: string): Promise<string> => transaction(async ({ value }) => String((await value(sql)) ?? '[]'));
  const count = async (table: string): Promise<number> => Number(await read(`SELECT COUNT(*) FROM "${table}"`));
  const places = await read(`SELECT ${dialect.asJson('"cluster", "namespace", "endedAt"')}
    FROM (SELECT "cluster", "namespace", MAX(COALESCE("endedAt", 8e12)) AS "endedAt" FROM "HistorySubject"
      WHERE "type" IN ('change', 'outage') GROUP BY "cluster", "namespace") p`);
  const converter = new Converter(dialect, new MentionFinder(JSON.parse(places)));
  let moved = (await count('HistoryRow')) + (await count('HistoryBase'));
  const total = moved + (await count('OldHistoryRow')) + (await count('OldHistoryBase'));

  // Rows first, as their patches apply to the old bases.
  for (const table of ['HistoryRow', 'HistoryBase'] as const) {
    if ((await count(`Old${table}`)) === 0) continue;
    let [next, last]: [number, number] = JSON.parse(await read(dialect.chunks(`"Old${table}"`)));
    for (let size = 1; next <= last; size = Math.min(size * 2, MAX_CHUNKS_PER_TRANSACTION)) {
      const end = Math.min(next + size, last + 1);
      await transaction(async (statements) => {
        for (; next < end; await yieldToEventLoop()) {
          const chunk = dialect.chunk(next++);
          await (table === 'HistoryRow'
            ? converter.copyRows(statements, chunk)
            : converter.copyBases(statements, chunk));
          moved += Number(await statements.value(`SELECT COUNT(*) FROM "Old${table}" o WHERE ${chunk}`));
          await statements.script(`DELETE FROM "Old${table}" AS o WHERE ${chunk}`);
        }
      });
      onProgress(moved, total);
    }
    if ((await count(`Old${table}`)) > 0)
      throw new Error(`${table} was rewritten during the upgrade; start Headway again`);
  }
};

export const cleanUp = 'DROP TABLE "OldHistoryRow"; DROP TABLE "OldHistoryBase"; DROP TABLE "OldBaseWithSentences";';
