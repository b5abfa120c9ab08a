/** PostgreSQL refuses NUL, and neither database keeps half of a surrogate pair. */
export const storable = <T extends string | null>(text: T): T =>
  (text === null ? null : text.replace(/[\0\p{Surrogate}]/gu, '\uFFFD')) as T;
