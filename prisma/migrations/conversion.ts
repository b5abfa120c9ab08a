export interface Statements {
  /** Runs any number of statements. */
  script(sql: string): Promise<unknown>;
  /** Runs one statement, with its parameters as `$1`…, and gives the first value of its result. */
  value(sql: string, ...parameters: string[]): Promise<unknown>;
}

/** The connection that a migration runs on. Prisma's client is of no use here, as it knows only the latest schema. */
export interface Connection {
  provider: 'sqlite' | 'postgresql';
  transaction<T>(work: (statements: Statements) => Promise<T>): Promise<T>;
}

/**
 * The part of a migration that SQL cannot do. It runs where the migration's SQL says `-- After the conversion`, must
 * carry on from where an earlier call was killed, and imports nothing from lib.
 */
export type Conversion = (connection: Connection, onProgress: (rows: number, total: number) => void) => Promise<void>;
