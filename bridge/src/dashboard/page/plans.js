// Plans with their steps, branches, missions and swarm tasks.

import { button, counted, duration, empty, h, problem, show, status } from './dom.js';

/** @template T @typedef {{total: number, completed: number, failed: number, from: number, rows: T[]}} Rows */
/**
 * @typedef {object} Step A step, or a swarm's task.
 * @property {string} name
 * @property {string} status
 * @property {string} [args] In words, and perhaps cut short.
 * @property {string} [clause]
 * @property {number} [durationMs]
 * @property {{from: string, to: string, confidence: number}[]} [heals]
 * @property {string} [recoveredBy]
 * @property {string} [error]
 */
/**
 * @typedef {object} Plan
 * @property {string} planId
 * @property {string} origin
 * @property {string} status
 * @property {string} [igor]
 * @property {string} [mission]
 * @property {string} [branch]
 * @property {string} [error]
 * @property {Rows<Step>} steps
 * @property {Rows<Plan>} parts
 * @property {Rows<Step>} [tasks]
 */

/** @param {Plan} plan */
export const isOpen = (plan) => ['pending', 'executing', 'paused'].includes(plan.status);

/** @param {Plan} plan @returns {Step[]} */
const allSteps = (plan) => [...plan.steps.rows, ...plan.parts.rows.flatMap(allSteps)];

/** @param {Plan} plan @returns {string} */
function title(plan) {
  if (plan.tasks) return `Swarm of ${counted(plan.tasks.total, 'task')}`;
  if (plan.mission) return plan.mission;
  if (plan.branch) return `as ${plan.branch}`;
  if (plan.parts.total) return plan.parts.rows.map(title).join(', ');
  const clauses = new Set(plan.steps.rows.flatMap((step) => step.clause ?? []));
  return [...(clauses.size ? clauses : plan.steps.rows.map((step) => step.name))].join(', ') || 'Missions';
}

/** @param {Step} step */
function stepRow(step) {
  const healed = (step.heals ?? []).map(
    ({ from, to, confidence }) => `Healed ${from} → ${to} (${Math.round(confidence * 100)}%)`,
  );
  const notes = step.recoveredBy ? [...healed, `Recovered by ${step.recoveredBy}`] : healed;
  return h(
    'tr',
    {},
    h('td', {}, status(step.status)),
    h(
      'td.wide',
      {},
      h('div.line', { title: step.args }, h('code', {}, step.name, ' ', h('span.quiet', {}, step.args))),
      notes.map((note) => h('pre.heal', {}, note)),
      problem(step.error),
    ),
    h('td.number.quiet', {}, duration(step.durationMs)),
  );
}

/** @param {Rows<unknown>} list */
function leftOut({ total, from, rows }) {
  return total > rows.length && h('p.quiet', {}, `These are ${from + 1} to ${from + rows.length} of ${total}.`);
}

/** @param {Plan} plan @param {boolean} isUnfolded @returns {Node} */
function planFold(plan, isUnfolded) {
  const { planId: id, parts } = plan;
  // A run of one mission reads as that mission.
  const inner = parts.total === 1 ? parts.rows[0] : plan;
  const steps = inner.tasks ?? inner.steps;
  const { total, completed } = inner.parts.total ? inner.parts : steps;
  const all = allSteps(plan);
  const time = all.reduce((sum, step) => sum + (step.durationMs ?? 0), 0);
  const wasHealed = plan.status === 'completed' && all.some((step) => step.heals?.length);
  const isTold = plan.tasks?.failed || all.some((step) => step.error);
  const action = plan.tasks ? 'swarm:cancel' : 'plan:cancel';
  return h(
    'details',
    { 'data-key': id, open: isUnfolded },
    h(
      'summary',
      {},
      status(wasHealed ? 'healed' : plan.status),
      h('span.grow.line', {}, title(plan)),
      h(`progress.${plan.status}`, { max: total || 1, value: completed, 'aria-hidden': 'true' }),
      h('span.number.quiet', {}, `${completed}/${total}`),
      h('span.number.quiet', {}, time ? duration(time) : ''),
    ),
    h(
      'div.body',
      {},
      h(
        'div.row',
        {},
        h('code.grow.quiet', {}, id, inner.igor && ` on ${inner.igor}`),
        isOpen(plan) &&
          button('Cancel', id, {
            action,
            params: { id },
            effect: 'Its running steps are cut off. Teardowns still run.',
          }),
      ),
      !isTold && problem(plan.error),
      steps.total > 0 && h('table.steps', {}, h('tbody', {}, steps.rows.map(stepRow))),
      leftOut(steps),
      inner.parts.rows.map((part) => planFold(part, ['executing', 'failed'].includes(part.status))),
      leftOut(inner.parts),
    ),
  );
}

/** @param {Plan[]} plans */
export function showPlans(plans) {
  const none = empty(
    'No plans yet',
    'Run something above, or have your agent call ',
    h('code', {}, 'plan_submit'),
    ' or ',
    h('code', {}, 'mission_run'),
    '.',
  );
  show(
    'plans',
    plans.length ? plans.map((plan, index) => planFold(plan, index === 0 || plan.status === 'executing')) : none,
  );
}
