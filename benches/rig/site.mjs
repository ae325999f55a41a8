// The pages, and the server's record of what reached it.
import { buildSync } from 'esbuild';
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { repo } from './machine.mjs';

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1)).join('');
const file = (name) => readFileSync(repo(`benches/pages/${name}`), 'utf8');
const row = (n) =>
  `<tr><td><input type=checkbox aria-label="Pick ${n}"><td><a href="/part/${n}">Part ${n}</a><td>Shelf ${n % 53}<td>${(n * 31) % 977} pieces<td><button>Move</button>`;
/** Every page has these. A click tells the server what the field holds. */
const CONTROLS = `<p><label>Note <input></label> <button onclick="navigator.sendBeacon('/seen', this.parentNode.querySelector('input').value)">Send</button>`;
const issue = (number) => ({
  number,
  title: `Fault ${number}`,
  state: 'open',
  user: { login: 'tester' },
  labels: [],
  html_url: `https://example.test/${number}`,
  body: 'It fails. '.repeat(100),
});

export async function startSite() {
  const [seen, orders] = [new Set(), new Map()];
  const options = { bundle: true, minify: true, write: false, jsx: 'automatic' };
  const [bundle] = buildSync({ entryPoints: [repo('benches/pages/react.jsx')], ...options }).outputFiles;
  const pages = {
    small: () => CONTROLS,
    order: () => file('order.html'),
    rows: (count) => `${CONTROLS}<table>${many(count, row)}</table>`,
    react: () => '<div id=app></div><script src=/bundle></script>',
    shadows: () => `<template id=controls>${CONTROLS}</template>${file('shadows.html')}`,
    restless: () => CONTROLS + file('restless.html'),
    leaf: (n) => `<h2>Panel ${n}</h2><a href=/small>Details ${n}</a>`,
    // One in five is of another site.
    frames: (count) =>
      CONTROLS + many(count, (n) => `<iframe title="Frame ${n}" src="${n % 5 ? '' : otherSite}/leaf/${n}"></iframe>`),
  };
  const server = createServer(async (request, response) => {
    const [, name, number] = request.url.split(/[/?]/);
    const send = (type, body) => response.writeHead(200, { 'content-type': type }).end(body);
    if (name in pages)
      return send(
        'text/html',
        `<!doctype html><title>${name}</title><link rel=icon href=data:,>${pages[name](Number(number))}`,
      );
    if (name === 'bundle') return send('text/javascript', bundle.contents);
    if (name === 'repos')
      return send('application/json', `[${Array.from({ length: 30 }, (_, n) => JSON.stringify(issue(n + 1)))}]`);
    if (name === 'bytes') return send('text/plain', 'line of text\n'.repeat(number / 13));
    if (name === 'stream') {
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      const ticks = setInterval(() => response.write(`data: ${Date.now()}\n\n`), 100);
      return response.on('close', () => clearInterval(ticks));
    }
    const body = await text(request);
    if (name === 'seen') seen.add(body);
    if (name === 'orders') {
      const { customer } = JSON.parse(body);
      orders.set(customer, [...(orders.get(customer) ?? []), JSON.parse(body)]);
    }
    send('application/json', body || '{"ok":true}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const otherSite = `http://localhost:${server.address().port}`;
  let count = 0;
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    seen,
    newOrder: () => ({
      customer: `Customer ${++count}.`,
      street: '4 Mill Lane',
      town: 'Bath',
      delivery: 'Express',
      gift: 'on',
    }),
    /** Each has to have come exactly once since this was last asked. */
    requireOrders(placed) {
      for (const order of placed) {
        assert.deepEqual(orders.get(order.customer), [order]);
        orders.delete(order.customer);
      }
    },
    close: () => server.close().closeAllConnections(),
  };
}
