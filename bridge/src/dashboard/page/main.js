// Joins the views to Bridge. Events say when to read again, so the page holds no copy of the system's logic.

import { byId, empty, h, show } from './dom.js';
import { historyView } from './history.js';
import { control, follow, paced, read, reason } from './link.js';
import { noteCall, showLive } from './live.js';
import { isOpen, showPlans } from './plans.js';
import { showProcesses } from './processes.js';
import { forgetOpenCalls, record, showStream } from './stream.js';
import { startSubmitBox } from './submit.js';
import { toolsView } from './tools.js';

const VIEWS = ['activity', 'history', 'tools', 'messages'];
const [STATE_REST_MS, VIEW_REST_MS, NOTICE_MS] = [200, 2000, 6000];
const PAUSED = 'Paused. What has begun runs to its end; new calls, plans and missions wait until you resume.';
const OFFLINE = 'BarrHawk has stopped or is out of reach. This is its last state; the page reconnects by itself.';

let isConnected = false;
let noticeTimer = 0;

const currentView = () => VIEWS.find((view) => location.hash === `#${view}`) ?? VIEWS[0];

/** @param {string} state @param {string} label @param {string | undefined} banner */
function showConnection(state, label, banner) {
  byId('connection').className = `status ${state}`;
  document.body.classList.toggle('offline', !isConnected);
  show('connection', label);
  show('banner', banner);
}

/** @param {any} state */
function showState(state) {
  if (state.paused) showConnection('paused', 'Paused', state.trouble ?? PAUSED);
  else showConnection('ready', 'Live', state.trouble);
  byId('pause').dataset.action = state.paused ? 'bridge:resume' : 'bridge:pause';
  show('pause', state.paused ? 'Resume' : 'Pause');
  show('root', state.root);
  const running = state.plans.filter(isOpen).length;
  document.title = running ? `(${running}) BarrHawk` : 'BarrHawk';
  showProcesses(state);
  showPlans(state.plans);
  showLive(state);
}

const refreshState = paced(STATE_REST_MS, async () => {
  const state = await read('/state').catch(() => undefined);
  if (state && isConnected) showState(state);
});

async function loadView() {
  const view = currentView();
  if (view !== 'history' && view !== 'tools') return;
  const failure = (/** @type {unknown} */ error) =>
    h('section', {}, empty('This cannot be read just now', reason(error)));
  show(`view-${view}`, await read(`/${view}`).then(view === 'history' ? historyView : toolsView, failure));
}

const refreshView = paced(VIEW_REST_MS, loadView);

function route() {
  for (const view of VIEWS) byId(`view-${view}`).hidden = view !== currentView();
  for (const link of document.querySelectorAll('nav a')) {
    link.ariaCurrent = link.getAttribute('href') === `#${currentView()}` ? 'page' : null;
  }
  loadView();
  refreshState();
  showStream();
}

/** @param {string} text */
function tell(text) {
  show('notice', text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(show, NOTICE_MS, 'notice');
  refreshState();
}

/** @param {string} question @param {string | undefined} effect @returns {Promise<boolean>} */
function confirmed(question, effect) {
  const dialog = /** @type {HTMLDialogElement} */ (document.getElementById('confirm'));
  show('question', question);
  show('effect', effect);
  dialog.showModal();
  // `close` comes a frame late, by when the dialog may hold the answer to another question.
  return new Promise((resolve) => {
    dialog.onsubmit = ({ submitter }) => resolve(submitter?.getAttribute('value') === 'yes');
  });
}

addEventListener('click', async ({ target, detail: clicks }) => {
  // The second click of a double click would undo a pause, or start a mission twice.
  if (!(target instanceof HTMLElement) || clicks > 1) return;
  const [{ action, params = '{}', ask, effect }, name] = [target.dataset, target.ariaLabel];
  if (!action || (ask && !(await confirmed(ask, effect)))) return;
  try {
    await control(action, JSON.parse(params));
    tell(name ? `${name}: ${action === 'plan:submit' ? 'started' : 'done'}.` : '');
    loadView();
  } catch (error) {
    tell(reason(error));
  }
});

/** A run is written to the history after its last message, so each stir is followed by one more look. */
let hasStirred = false;

/** @param {import('./link.js').Happening} happening */
function hear(happening) {
  const { event } = happening;
  if (event === 'snapshot') {
    isConnected = true;
    forgetOpenCalls();
    showState(happening);
    refreshView();
    return;
  }
  refreshState();
  if (event === 'bridge:stats') {
    if (hasStirred) refreshView();
    hasStirred = false;
    return;
  }
  record(happening);
  hasStirred ||= ['igor:task_end', 'doctor:tool_reload', 'doctor:ready'].includes(event);
  if (event === 'bridge:mcp_request') noteCall(happening.session);
  if (event === 'igor:resource_warn')
    tell(`${happening.id} holds ${Math.round(happening.memoryBytes / 2 ** 20)} MB of memory.`);
}

addEventListener('hashchange', route);
startSubmitBox(tell);
route();
follow(hear, () => {
  isConnected = false;
  showConnection('failed', 'Reconnecting', OFFLINE);
  showLive({ sessions: [], tasks: [] });
});
