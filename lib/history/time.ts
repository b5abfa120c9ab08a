/** Both ends are included. */
export interface Range {
  from: number;
  to: number;
}
