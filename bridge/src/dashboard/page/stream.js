// The latest events, and the agents' calls among them.

import { byId, clock, duration, empty, h, problem, show, status, table } from './dom.js';
import { paced } from './link.js';

/** @typedef {import('./link.js').Happening} Happening */

const [EVENTS_KEPT, EVENTS_SHOWN, CALLS_KEPT, REST_MS] = [2000, 200, 30, 200];

/** @type {Happening[]} */
const events = [];
/** What the stream held when the reader paused it. @type {Happening[] | undefined} */
let frozen;
/** @type {Map<string, Happening>} */
const calls = new Map();

/** @param {Happening} happening */
function describe({ event, ...facts }) {
  if (event === 'bus:message') return `${facts.from} → ${facts.to}  ${facts.type}  ${facts.bytes} B`;
  return Object.entries(facts)
    .filter(([name]) => name !== 'time')
    .map(([name, value]) => `${name}=${value}`)
    .join('  ');
}

/** @param {Happening} happening */
function tone({ event, error }) {
  if (error || /crash|died|warn/.test(event)) return 'failed';
  return event === 'bus:message' ? 'quiet' : 'executing';
}

function showEvents() {
  const words = byId('filter')
    .value.toLowerCase()
    .split(/\s+/)
    .filter((word) => word && word !== '-');
  const matches = (/** @type {Happening} */ happening) => {
    const text = `${happening.event} ${describe(happening)}`.toLowerCase();
    return words.every((word) => (word.startsWith('-') ? !text.includes(word.slice(1)) : text.includes(word)));
  };
  const rows = (frozen ?? events)
    .filter(matches)
    .slice(-EVENTS_SHOWN)
    .toReversed()
    .map((happening) =>
      h(
        'tr',
        {},
        h(
          'td.tight',
          {},
          h('code.quiet', {}, clock(happening.time), `.${String(happening.time % 1000).padStart(3, '0')}`),
        ),
        h('td.tight', {}, h(`code.${tone(happening)}`, {}, happening.event)),
        h('td.wide', {}, h('pre', {}, describe(happening))),
      ),
    );
  const none = words.length
    ? empty('Nothing matches', 'Every word has to occur, and none that begins with a minus.')
    : empty('All is quiet', 'Messages between the processes show here as they pass, the newest first.');
  show('stream', rows.length ? table(['Time', 'Event', 'Details'], rows) : none);
}

function showCalls() {
  const rows = [...calls.values()]
    .toReversed()
    .map(({ call, ok, tool, error, durationMs, time }) =>
      h(
        'tr',
        { 'data-key': call },
        h('td', {}, status(ok === undefined ? 'executing' : ok ? 'completed' : 'failed')),
        h('td.wide', {}, h('code', {}, tool), problem(error)),
        h('td.number.quiet', {}, duration(durationMs)),
        h('td.number.quiet', {}, clock(time)),
      ),
    );
  const none = empty('No calls since this page opened', 'Each tool that an MCP client calls shows here.');
  show('calls', rows.length ? h('table.steps', {}, h('tbody', {}, rows)) : none);
}

export const showStream = paced(REST_MS, () => (byId('view-messages').hidden ? showCalls() : showEvents()));

/** @param {Happening} happening */
export function record(happening) {
  if (events.push(happening) >= 2 * EVENTS_KEPT) events.splice(0, EVENTS_KEPT);
  if (happening.event.startsWith('bridge:mcp_')) calls.set(happening.call, happening);
  if (calls.size > CALLS_KEPT) calls.delete([...calls.keys()][0]);
  showStream();
}

/** After a gap in the events, the end of such a call may never be heard. */
export function forgetOpenCalls() {
  for (const [id, call] of calls) if (call.ok === undefined) calls.delete(id);
}

byId('filter').addEventListener('input', showStream);
byId('frozen').addEventListener('change', () => {
  frozen = byId('frozen').checked ? [...events] : undefined;
  showStream();
});
