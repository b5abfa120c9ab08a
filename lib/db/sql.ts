import { join, raw, type Sql, sqltag as sql } from '@prisma/client/runtime/client';
import type { Provider } from './migrations';
import type { Transaction } from './storage';

export { join, raw, type Sql, sql };

type Condition = Sql | false | null | undefined;

export const all = (...conditions: Condition[]): Sql =>
  join([sql`1 = 1`, ...conditions.filter((each): each is Sql => Boolean(each))], ' AND ');

export const oneOf = (column: Sql | string, values: readonly (string | number)[]): Sql =>
  values.length === 0 ? sql`1 = 0` : sql`${typeof column === 'string' ? raw(column) : column} IN (${join(values)})`;

/** Raw queries, for what Prisma's own cannot say or say fast enough, with the few words in which the databases differ. */
export class Queries {
  constructor(
    readonly db: Transaction,
    readonly provider: Provider,
  ) {}

  async rows<T>(query: Sql): Promise<T[]> {
    const rows = await this.db.$queryRaw<Record<string, unknown>[]>(query);
    for (const row of rows) {
      for (const name in row) if (typeof row[name] === 'bigint') row[name] = Number(row[name]);
    }
    return rows as T[];
  }

  async number(query: Sql): Promise<number> {
    const [row] = await this.rows<object>(query);
    return Number(Object.values(row ?? {})[0] ?? 0);
  }

  /** The named columns of a query, in no order. They cross as one JSON text, several times faster than as rows. */
  async tuples<T extends unknown[]>(columns: string[], query: Sql): Promise<T[]> {
    const list = columns.map((name) => `t."${name}"`).join(', ');
    const packed = this.pick(`json_group_array(json_array(${list}))`, `json_agg(json_build_array(${list}))::text`);
    const [row] = await this.rows<{ packed: string | null }>(sql`SELECT ${packed} AS packed FROM (${query}) t`);
    return JSON.parse(row?.packed ?? '[]');
  }

  /** `column IN (…)` for any number of ids, as one parameter. */
  among(column: Sql | string, ids: readonly number[]): Sql {
    const name = typeof column === 'string' ? raw(column) : column;
    if (ids.length === 1) return sql`${name} = ${ids[0]}`;
    return this.provider === 'sqlite'
      ? sql`${name} IN (SELECT value FROM json_each(${JSON.stringify(ids)}))`
      : sql`${name} = ANY (${`{${ids.join(',')}}`}::text::int[])`;
  }

  /** A query that gives these pairs of an id and a time. */
  pairs(id: string, time: string, pairs: [number, number][]): Sql {
    const source =
      this.provider === 'sqlite'
        ? sql`json_each(${JSON.stringify(pairs)})`
        : sql`json_array_elements(${JSON.stringify(pairs)}::text::json)`;
    return sql`SELECT CAST(value ->> 0 AS INTEGER) AS ${raw(`"${id}"`)}, CAST(value ->> 1 AS DOUBLE PRECISION) AS ${raw(`"${time}"`)} FROM ${source}`;
  }

  /** Keeps SQLite, which has no statistics here, from choosing this column's index. */
  unindexed(column: string): Sql {
    return this.pick(`+${column}`, column);
  }

  pick(sqlite: string, postgresql: string): Sql {
    return raw(this.provider === 'sqlite' ? sqlite : postgresql);
  }
}
