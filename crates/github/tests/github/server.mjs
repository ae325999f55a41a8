// A GitHub that answers as a test tells it to, and holds each request and answer against the description.
// It takes one JSON order a line on stdin, answers each with a line, and ends when stdin does.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Description } from './description.mjs';

const [edition, prefix] = process.argv.slice(2);
const description = new Description(edition);
const ERROR = { $ref: '#/components/schemas/basic-error' };
/** The answers to come, by operation. The last one of each stays. */
const answers = new Map();
const seen = [];
const faults = [];

function next(id) {
  const queue = answers.get(id);
  if (!queue) throw new Error(`${id} was not expected`);
  return queue.length > 1 ? queue.shift() : queue[0];
}

function check(what, schema, value, closed) {
  const fault = schema ? description.fault(schema, value, closed) : 'it is not in the description';
  if (fault) throw new Error(`${what}: ${fault}`);
}

function checkRequest(operation, params, body, headers) {
  const known = (operation.parameters ?? []).map((parameter) => description.resolve(parameter));
  for (const [name, value] of Object.entries(params)) {
    const schema = known.find((parameter) => parameter.name === name)?.schema;
    check(name, schema, schema?.type === 'integer' ? Number(value) : value);
  }
  const missing = known.find((parameter) => parameter.required && !(parameter.name in params));
  if (missing) throw new Error(`${missing.name} is missing`);
  if (body !== undefined || operation.requestBody?.required) {
    check('the body', operation.requestBody?.content[headers['content-type']]?.schema, body, true);
  }
  if (!headers['user-agent'] || !headers['x-github-api-version']) throw new Error('a header is missing');
}

function bodyOf(operation, status, given, accept) {
  const described = description.resolve(operation.responses[status]);
  // Redirects, rate limits and outages are documented for the API as a whole, not for each operation.
  if (!described && status < 300) throw new Error(`${status} is not in the description`);
  const content = described?.content?.[accept.replace('+json', '')] ?? described?.content?.['application/json'];
  const schema = content?.schema ?? (status >= 400 ? ERROR : undefined);
  if (!schema) return undefined;
  const body = description.complete(schema, given);
  check('the answer', schema, body);
  return JSON.stringify(body);
}

async function api(request, response) {
  const url = new URL(request.url, 'http://github.test');
  // The address that GitHub redirects to for a renamed repository.
  const path = url.pathname.slice(prefix.length).replace(/^\/repositories\/(\d+)/, '/repos/by-id/$1');
  const found = url.pathname.startsWith(prefix) && description.find(request.method.toLowerCase(), path);
  if (!found) throw new Error('no such operation');
  const { operation, values } = found;
  const decoded = Object.entries(values).map(([name, value]) => [name, decodeURIComponent(value)]);
  const params = Object.fromEntries([...decoded, ...url.searchParams]);
  const sent = await text(request);
  const body = sent ? JSON.parse(sent) : undefined;
  seen.push({ id: operation.operationId, params, body, authorization: request.headers.authorization });
  checkRequest(operation, params, body, request.headers);

  const { status = 200, headers, json, raw, hang_up } = next(operation.operationId);
  if (hang_up) return request.socket.destroy();
  const answer = raw ?? bodyOf(operation, status, json, request.headers.accept);
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(answer);
}

/** The other origin, where logs are kept. It sends each of `parts` as often as that says. */
async function storage(request, response) {
  seen.push({ id: 'storage', authorization: request.headers.authorization });
  const { status = 200, parts = [] } = next('storage');
  Readable.from(parts.flatMap(([part, times]) => Array(times).fill(part))).pipe(response.writeHead(status));
}

async function listen(handle) {
  const server = createServer((request, response) =>
    handle(request, response).catch((error) => {
      faults.push(`${request.method} ${request.url}: ${error.message}`);
      response.writeHead(418).end(JSON.stringify({ message: error.message }));
    }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

console.log(JSON.stringify({ api: (await listen(api)) + prefix, storage: await listen(storage) }));
for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line);
  if (order.id) answers.set(order.id, order.answers);
  console.log(JSON.stringify(order.take ? { seen, faults }[order.take].splice(0) : null));
}
process.exit();
