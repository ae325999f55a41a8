// Many clients at once, over MCP's HTTP transport. Each has a session of its own, and places orders in it.
import { placeOrder } from '../rig/agent.mjs';
import { TUNED, daemon, overHttp, playwrightCommand, serveBarrhawk, withPlaywrightVerbs } from '../rig/contenders.mjs';
import { Folder, eventually, freePort } from '../rig/machine.mjs';
import { timed } from '../rig/table.mjs';

const ORDERS_EACH = 3;

const playwright = (flags) => async (folder) => {
  const port = await freePort();
  const stop = daemon(folder, ...playwrightCommand(folder), '--isolated', '--port', String(port), ...flags);
  const url = `http://localhost:${port}/mcp`;
  await eventually('Playwright MCP', () => fetch(url));
  return { stop, url };
};
const SERVERS = { BarrHawk: serveBarrhawk, 'Playwright MCP': playwright([]), Tuned: playwright(TUNED) };

export async function measure({ site, table, rounds, wants, among, browser }) {
  for (const count of [1, 4, 16, 32]) {
    const row = `${count} at once, ${ORDERS_EACH} forms each`;
    for (let round = 0; round < (count > 4 ? 1 : rounds) && wants(row); round++) {
      for (const [name, serve] of among(SERVERS)) {
        const folder = new Folder(browser);
        const { stop, url } = await serve(folder);
        const clients = await Promise.all(Array.from({ length: count }, () => overHttp(folder, url)));
        const work = async (client) => {
          for (let order = 0; order < ORDERS_EACH; order++) await placeOrder(withPlaywrightVerbs(client), site);
        };
        await table.attempt(row, name, async (record) =>
          record(row, (await timed(() => Promise.all(clients.map(work)))).ms),
        );
        await Promise.all(clients.map((client) => client.close()));
        await stop();
        folder.remove();
      }
    }
  }
}
