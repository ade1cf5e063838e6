// The client of @ai-sdk/mcp. It lists the tools and leaves. Usage: ai-sdk-lists.js <http|sse> <url>
import { createMCPClient } from "@ai-sdk/mcp";

const [type, url] = process.argv.slice(2);
const client = await createMCPClient({ transport: { type, url } });
console.log(Object.keys(await client.tools()).join());
await client.close();
