/** The exit codes of every command. Where both apply, `broken` wins over `noVerdict`. */
export const EXIT = { ok: 0, broken: 1, usage: 2, noVerdict: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** A problem that the user can act on. The command prints it without a stack trace. */
export class WitnessError extends Error {
  override readonly name = "WitnessError";

  constructor(
    message: string,
    /** What to do about it. */
    readonly next: string,
    readonly exitCode: ExitCode = EXIT.usage,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The system's code for an error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === "string" ? code : undefined;
}

const FILE_CAUSES: Record<string, string> = {
  ENOENT: "no such file or folder",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EISDIR: "it is a folder",
  ENOTDIR: "part of the path is not a folder",
  EEXIST: "a file is in the way",
  ENOSPC: "the disk is full",
  EROFS: "the file system is read-only",
};

export function fileError(verb: "read" | "write", path: string, error: unknown): WitnessError {
  const cause = FILE_CAUSES[codeOf(error) ?? ""] ?? messageOf(error);
  return new WitnessError(
    `Cannot ${verb} ${path}: ${cause}.`,
    "Check the path and its permissions.",
  );
}
