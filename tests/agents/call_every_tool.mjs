// List a server's tools with the TypeScript SDK, and call each. Prints the results as JSON.
//   node call_every_tool.mjs SERVER_JSON ARGUMENTS_JSON
// ARGUMENTS_JSON has a sample for each required argument, and may have whole arguments by tool.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [server, samples] = process.argv.slice(2).map((text) => JSON.parse(text));
const client = new Client({ name: "typescript-sdk", version: "1" });
await client.connect(new StdioClientTransport({ ...server, env: process.env }));
const results = {};
try {
  for (const { name, inputSchema } of (await client.listTools()).tools) {
    const required = (inputSchema.required ?? []).map((key) => [key, samples[key]]);
    const given = { ...Object.fromEntries(required), ...samples[name] };
    results[name] = await client.callTool({ name, arguments: given });
  }
} finally {
  await client.close();
}
console.log(JSON.stringify(results));
