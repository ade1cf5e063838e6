import { logout } from "../../login/stored.ts";
import type { Definition } from "../command.ts";
import { httpTarget } from "../target.ts";

export const define: Definition = (command) => {
  command
    .description("Remove the stored login for a server. Nothing is contacted.")
    .argument("<url>", "the server's endpoint")
    .option("--as <name>", "remove the login of this name")
    .action(async (url: string, { as }: { as?: string }) => {
      const removed = await logout(httpTarget(url, {}).url, { as });
      process.stdout.write(
        removed
          ? "The login is removed from this machine. Its grant lasts until it expires or you revoke it.\n"
          : "There is no stored login for this server.\n",
      );
    });
};
