/** Why some parts of authorization cannot be tested. */
export const ON_A_PAGE = "It shows on the pages of a login, which only the user sees.";
export const TWO_CLIENTS = "It takes a second registered client, and we leave only one behind.";
export const INSIDE = "It happens inside the program, and leaves no mark on the wire.";
export const BY_REFERENCE =
  "It points to a whole other document; what the wire shows of that is checked under narrower clauses.";
