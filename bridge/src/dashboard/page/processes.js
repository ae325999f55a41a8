// The process tree.

import { button, counted, h, show, status, table } from './dom.js';

/** @typedef {{id: string, role: string, pid?: number, state: string, restarts: number, memoryBytes?: number}} Process */
/** @typedef {{processes: Process[], messages: number, calls: number}} Stats */
/** @typedef {{planId: string, igor?: string, tool?: string, mission?: string}} Task */
/** @typedef {{id: string, igor: string}} Session */

/** @type {Record<string, number>} */
const DEPTHS = { bridge: 0, doctor: 1, frankenstein: 1, igor: 2 };

/** @param {Process} process */
function remedy({ id, role, pid }) {
  if (pid && role === 'igor') {
    const effect = 'Its pages close and its running steps fail. A fresh process takes its place.';
    return button('Kill', id, { action: 'igor:kill', params: { id }, effect });
  }
  const effect = 'Running plans and missions are lost. Agents keep their pages.';
  return pid && role === 'doctor' ? button('Restart', id, { action: 'doctor:restart', effect }) : null;
}

/** @param {Process} process @param {Task[]} tasks @param {Session[]} sessions */
function occupation({ id, role }, tasks, sessions) {
  const waiting = tasks.filter((task) => !task.igor).length;
  if (role === 'doctor') return waiting ? `${waiting} waiting` : '';
  if (role !== 'igor') return '';
  const tools = tasks.filter((task) => task.igor === id).map((task) => task.tool ?? 'ending');
  const held = sessions.filter((session) => session.igor === id).length;
  return tools.join(', ') || (held ? `idle, ${counted(held, 'session')}` : 'idle');
}

/** @param {{stats: Stats, tasks: Task[], sessions: Session[]}} state */
export function showProcesses({ stats, tasks, sessions }) {
  const rows = stats.processes.map((process) => {
    const doing = occupation(process, tasks, sessions);
    return h(
      'tr',
      { 'data-key': process.id },
      h(
        'td.task',
        { title: `pid ${process.pid ?? 'none'}` },
        h(`span.depth-${DEPTHS[process.role]}`, {}, process.id),
        doing && h('div.line.quiet', { title: doing }, doing),
      ),
      h('td', {}, status(process.state)),
      h('td.number', {}, process.memoryBytes ? `${Math.round(process.memoryBytes / 2 ** 20)} MB` : '–'),
      h(`td.number.${process.restarts ? 'restarting' : 'quiet'}`, {}, process.restarts),
      h('td.number', {}, remedy(process)),
    );
  });
  show('processes', table(['Process', 'State', 'Memory.number', 'Restarts.number', 'Action.unseen'], rows));
  show('totals', `${counted(stats.calls, 'call')} · ${counted(stats.messages, 'message')}`);
}
