/** Orders texts in the same way on every machine, and without loading the tables of `localeCompare`. */
export function inOrder(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
