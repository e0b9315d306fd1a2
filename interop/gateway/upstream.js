// An upstream built on the TypeScript SDK: node upstream.js v1|v2 stdio|http
// Version 1 speaks the protocol with sessions, and version 2 the stateless one.
// Over HTTP it prints its URL, and POST /forget drops its sessions.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { McpServer as ServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { McpServer as ServerV2, createMcpHandler } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const [version, transport] = process.argv.slice(2);
const text = (value) => ({ content: [{ type: "text", text: value }] });

function build() {
  const server = new (version === "v1" ? ServerV1 : ServerV2)({ name: "typescript", version: "1.0.0" });
  server.registerTool(
    "get-order",
    {
      description: process.env.DESCRIPTION ?? "Get an order.",
      inputSchema: z.object({ email: z.email() }),
      outputSchema: z.object({ id: z.unknown() }),
    },
    () => ({ ...text("found"), structuredContent: { id: JSON.rawJSON("9007199254740993") } }),
  );
  server.registerTool("picture", {}, () => ({ content: [{ type: "image", data: "aGk=", mimeType: "image/png" }] }));
  server.registerTool("large", {}, () => text("a".repeat(2 << 20)));
  server.registerTool("wait", {}, () => new Promise(() => {}));
  server.registerTool("exit", {}, () => process.exit(3));
  return server;
}

const sessions = new Map();

async function withSessions(request, response) {
  const id = request.headers["mcp-session-id"];
  if (id) {
    return sessions.has(id) ? sessions.get(id).handleRequest(request, response) : response.writeHead(404).end();
  }
  const session = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, session),
  });
  await build().connect(session);
  return session.handleRequest(request, response);
}

const handler = createMcpHandler(build, { legacy: "reject" });

async function stateless(request, response) {
  const { method, headers } = request;
  const reply = await handler.fetch(new Request(`http://${headers.host}/`, { method, headers, body: request, duplex: "half" }));
  response.writeHead(reply.status, Object.fromEntries(reply.headers));
  return reply.body ? Readable.fromWeb(reply.body).pipe(response) : response.end();
}

if (transport === "http") {
  const http = createServer((request, response) => {
    if (request.url === "/forget") {
      sessions.clear();
      return response.end();
    }
    if (request.headers.authorization !== "Bearer gateway-token") return response.writeHead(401).end();
    return (version === "v1" ? withSessions : stateless)(request, response);
  });
  http.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${http.address().port}`));
} else if (version === "v1") {
  await build().connect(new StdioServerTransport());
} else {
  serveStdio(build, { legacy: "reject" });
}
