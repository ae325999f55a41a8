// The picture of a session's page. It is asked for only while it can be seen.

import { byId, empty, h, show } from './dom.js';
import { paced, read } from './link.js';

/** @typedef {import('./processes.js').Session} Session */

const REST_MS = 250;

/** @type {Session[]} */
let sessions = [];
/** The session that was last at work, which is shown unless the reader has chosen one. */
let busiest = '';
/** @type {{id: string, jpeg: string, url: string, title?: string} | undefined} */
let last;

/** @param {string} [note] */
function showPicture(note) {
  if (!last)
    return show(
      'live',
      empty(note ?? 'No page is open', 'A page shows here as soon as an agent, a plan or a mission opens one.'),
    );
  const image = h('img', { src: `data:image/jpeg;base64,${last.jpeg}`, alt: `The page of ${last.id}` });
  const caption = [note && `${note}. Last seen: `, last.title && `${last.title} · `];
  show('live', h('figure', {}, image, h('figcaption.line.quiet', {}, caption, last.url)));
}

const look = paced(REST_MS, async () => {
  if (byId('view-activity').hidden) return;
  if (!byId('watching').checked) return showPicture('Not watching');
  const wanted = byId('session').value || busiest;
  const session = sessions.find(({ id }) => id === wanted) ?? sessions.at(-1);
  if (!session) return showPicture(last && 'Closed');
  const sight = await read(`/picture/${session.igor}/${session.id}`).catch(() => undefined);
  if (sight?.jpeg) last = { id: session.id, ...sight };
  const isCurrent = sight?.url && last?.id === session.id;
  showPicture(last && !isCurrent ? 'No page to show' : undefined);
  look();
});

/** @param {{sessions: Session[], tasks: import('./processes.js').Task[]}} state */
export function showLive(state) {
  sessions = state.sessions;
  const working = state.tasks.filter((task) => sessions.some(({ id }) => id === task.planId));
  if (!working.some((task) => task.planId === busiest)) busiest = working[0]?.planId ?? busiest;
  const name = (/** @type {string} */ id) => working.find((task) => task.planId === id)?.mission ?? id;
  const options = sessions.map(({ id }) => h('option', { value: id, 'data-key': id }, name(id)));
  show('session', sessions.length ? [h('option', { value: '' }, 'Follow activity'), ...options] : []);
  look();
}

/** @param {string} session */
export function noteCall(session) {
  busiest = session;
}

for (const id of ['watching', 'session']) byId(id).addEventListener('change', look);
