/** Why most of authorization cannot be seen by someone who never logs in. */
export const IN_A_LOGIN = "It shows only to someone who logs in, which we never do.";
export const INSIDE = "It happens inside the program, and leaves no mark on the wire.";
export const BY_CLIENT_ALONE = "The wire shows what a client asks for, but not what it assumed.";
export const BY_REFERENCE =
  "It points to a whole other document; what the wire shows of that is checked under narrower clauses.";
