import { MCPTool } from "mcp-framework";
import { z } from "zod/v3";

export default class Shout extends MCPTool {
  name = "shout";
  description = "Gives a text in capitals.";
  annotations = { readOnlyHint: true };
  schema = z.object({ text: z.string().describe("Any text") });

  async execute({ text }) {
    return text.toUpperCase();
  }
}
