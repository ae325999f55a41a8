// The reference server over streamable HTTP, on a free loopback port and behind a token.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createServer as everything } from '@modelcontextprotocol/server-everything/dist/server/index.js';

const sessions = new Map();
const listener = createServer(async (request, response) => {
  if (request.headers.authorization !== 'Bearer tok-4711-abc') return response.writeHead(401).end();
  let transport = sessions.get(request.headers['mcp-session-id']);
  if (!transport) {
    transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => sessions.set(id, transport),
    });
    await everything().server.connect(transport);
  }
  response.setHeader('connection', 'close');
  await transport.handleRequest(request, response);
});
listener.listen(0, '127.0.0.1', () => console.log(`http://127.0.0.1:${listener.address().port}/mcp`));
