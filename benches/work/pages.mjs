// Single calls through MCP, on pages of several kinds.
import assert from 'node:assert/strict';
import { Agent, placeOrder } from '../rig/agent.mjs';
import { withEach } from '../rig/contenders.mjs';
import { eventually } from '../rig/machine.mjs';

/** With the path, the last thing on it, and how often each call is made in a round. */
const PAGES = {
  'A small page': ['small', 'Send', 7],
  'React and MUI': ['react', 'Invoice 49', 5],
  '800 shadow roots, 40 deep': ['shadows', 'Open 19.39', 3],
  '30 frames': ['frames/30', 'Details 29', 3],
  'Never quiet': ['restless', 'Busy', 5],
  '200 rows': ['rows/200', 'Part 200"', 3],
  '2,000 rows': ['rows/2000', 'Part 2000"', 1],
  '20,000 rows': ['rows/20000', 'Part 20000"', 1],
};

async function work(server, site, [path, last, times], record) {
  let agent;
  for (let time = 0; time < Math.min(times, 3); time++) {
    await server.open(`${site.url}/leaf/0`);
    agent = new Agent(server);
    await agent.call('open', `${site.url}/${path}`);
    await agent.see(last);
    record('open and see', agent.ms);
  }
  const [field, button] = await agent.refs(['textbox', 'Note'], ['button', 'Send']);
  for (let time = 0; time < times; time++) {
    const note = crypto.randomUUID();
    record('fill', (await server.type(field, note)).ms);
    record('click', (await server.click(button)).ms);
    await eventually('the note', () => site.seen.has(note));
  }
  for (let time = 0; time < Math.min(times, 3); time++) {
    const { ms, text } = await server.snapshot();
    assert(text.includes(last), 'the snapshot is cut');
    record('snapshot', ms);
  }
}

export async function measure(bench) {
  const { site, table, wants } = bench;
  await withEach(bench, async (server, name, { startMs, round }) => {
    await table.attempt('the form', name, async (record) => {
      record('Start to first page', startMs + (await server.open(`${site.url}/small`)).ms);
      for (let time = 0; time < 3 && wants('form'); time++) {
        record('Open a form, fill five fields, send it, see the result', await placeOrder(server, site));
        const { ms, image } = await server.screenshot();
        assert(image.length > 2000, 'no picture');
        record('Screenshot', ms);
      }
    });
    for (const [title, page] of Object.entries(PAGES)) {
      // The largest takes the peers minutes.
      if (!wants(title) || (round > 0 && name !== 'BarrHawk' && title.startsWith('20,000'))) continue;
      await table.attempt(title, name, (record) =>
        work(server, site, page, (row, ms) => record(`${title}: ${row}`, ms)),
      );
    }
  });
}
