// A server that misbehaves on request. `node mock.mjs NAME [MODE]` notes each message in NAME.log, and offers the
// tools of NAME.json if there is such a file.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [name, mode] = process.argv.slice(2);
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const work = () => {
  if (mode === 'dies') process.exit(3);
  return mode === 'hangs' ? undefined : text(name);
};
const flood = (descriptor) => {
  const lines = 'noise\n'.repeat(10_000);
  const stream = descriptor === 1 ? process.stdout : process.stderr;
  const more = () => stream.write(lines, () => setImmediate(more));
  more();
};

const actions = {
  read: work,
  put: work,
  write: work,
  hang: () => undefined,
  fail: () => ({ ...text('no such row'), isError: true }),
  die: () => {
    writeSync(2, 'out of luck\n');
    process.exit(3);
  },
  flood: () => flood(1),
  chatter: () => (flood(2), process.stdout.write('not JSON\n'), text('done')),
  big: ({ bytes }) => text('x'.repeat(bytes)),
  env: () => text(JSON.stringify(process.env)),
  child: () => text(spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { stdio: 'ignore' }).pid),
  image: ({ data }) => ({ content: [{ type: 'image', mimeType: 'image/png', data }] }),
};
const hints = { write: {}, put: { idempotentHint: true } };
const tools = existsSync(`${name}.json`)
  ? JSON.parse(readFileSync(`${name}.json`, 'utf8'))
  : Object.keys(actions).map((tool) => ({
      name: tool,
      description: `Does ${tool}.`,
      inputSchema: { type: 'object' },
      annotations: hints[tool] ?? { readOnlyHint: true },
    }));

const capabilities = { tools: {} };
const methods = {
  initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities, serverInfo: { name: 'mock', version: '1' } }),
  'tools/list': (params) => {
    const start = Number(params?.cursor ?? 0);
    const isLast = start + 7 >= tools.length && mode !== 'endless';
    return { tools: tools.slice(start, start + 7), nextCursor: isLast ? undefined : String(start + 7) };
  },
  'tools/call': ({ name: tool, arguments: args }) =>
    Object.hasOwn(actions, tool) ? actions[tool](args) : { ...text(tool), structuredContent: args },
};
if (mode === 'modern') {
  delete methods.initialize;
  methods['server/discover'] = () => ({
    resultType: 'complete',
    supportedVersions: ['2026-07-28'],
    capabilities,
    ttlMs: 0,
    cacheScope: 'private',
  });
}
if (mode === 'stubborn') {
  process.on('SIGTERM', () => {});
  setInterval(() => {}, 1000);
}

appendFileSync(`${name}.pid`, String(process.pid));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  appendFileSync(`${name}.log`, `${method === 'tools/call' ? params.name : method}\n`);
  if (id === undefined || mode === 'mute') continue;
  if (!methods[method]) send({ id, error: { code: -32601, message: 'Method not found' } });
  const result = methods[method]?.(params);
  if (result) send({ id, result });
}
