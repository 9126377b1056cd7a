// Runs on the TypeScript SDK whose major version is the first argument.
const { createInterface } = require("node:readline");

const isFirst = process.argv[2] === "1";
const server = JSON.parse(process.argv[3]);
const modules = isFirst
  ? ["sdk/client/index.js", "sdk/client/stdio.js", "sdk/client/streamableHttp.js"]
  : ["client", "client/stdio"];
const sdk = Object.assign({}, ...modules.map((name) => require(`@modelcontextprotocol/${name}`)));

async function main() {
  const transport = server.command
    ? new sdk.StdioClientTransport({ command: server.command[0], args: server.command.slice(1) })
    : new sdk.StreamableHTTPClientTransport(new URL(server.url), {
        requestInit: { headers: { Authorization: `Bearer ${server.token}` } },
      });
  const options = isFirst ? {} : { versionNegotiation: { mode: "auto" } };
  const client = new sdk.Client({ name: "test", version: "1" }, options);
  await client.connect(transport);
  const revision = isFirst ? transport.protocolVersion : client.getNegotiatedProtocolVersion();
  console.log(JSON.stringify([revision, (await client.listTools()).tools]));
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, args, patience] = JSON.parse(line);
    const more = patience ? { signal: AbortSignal.timeout(patience * 1000) } : {};
    const call = client.callTool({ name, arguments: args }, ...(isFirst ? [undefined] : []), more);
    console.log(JSON.stringify(await (patience ? call.catch(() => null) : call)));
  }
  await client.close();
}

main();
