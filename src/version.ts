export const NAME = "mcp-witness";
export const VERSION = "0.1.0";
