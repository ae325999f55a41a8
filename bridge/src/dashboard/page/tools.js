// Failure patterns, and the tools that were made for them.

import { ago, button, counted, empty, h, problem, status, table } from './dom.js';

/**
 * @typedef {object} Pattern
 * @property {string} tool
 * @property {string} kind
 * @property {string} site
 * @property {string} [target]
 * @property {number} occurrences
 * @property {string} status
 * @property {string} [toolName]
 * @property {string} lastMessage
 * @property {string} [lastError]
 * @property {number} lastSeenMs
 */
/**
 * @typedef {object} Tool
 * @property {string} name
 * @property {string} status
 * @property {number} calls
 * @property {number} successes
 * @property {string} file
 * @property {string} [description]
 * @property {string} [source]
 * @property {string} [error]
 */

/** @param {Pattern} pattern */
function patternRow(pattern) {
  return h(
    'tr',
    {},
    h('td.tight', {}, h('code.failed', {}, pattern.kind)),
    h(
      'td.wide',
      {},
      h('code', {}, pattern.tool, ' ', pattern.target),
      h('span.quiet', {}, ` on ${pattern.site}`),
      h('div.quiet', {}, pattern.lastMessage),
      problem(pattern.lastError),
    ),
    h('td.number', {}, pattern.occurrences),
    h('td.tight.quiet', {}, ago(pattern.lastSeenMs)),
    h(
      'td.tight',
      {},
      status(pattern.status, pattern.status.replace('_', ' ')),
      h('div', {}, h('code.quiet', {}, pattern.toolName)),
    ),
  );
}

/** @param {Tool} tool */
function toolFold({ name, status: standing, calls, successes, file, description, source, error }) {
  const effect = 'It moves to barrhawk-tools/, to be committed. It then applies on any site, and missions can use it.';
  const canExport = !['exported', 'broken'].includes(standing);
  return h(
    'details',
    { 'data-key': name },
    h(
      'summary',
      {},
      status(standing),
      h('span.grow.line', {}, h('code', {}, name), ' ', h('span.quiet', {}, description)),
      h('span.number.quiet', {}, calls ? `${successes} of ${counted(calls, 'call')} worked` : 'not called yet'),
    ),
    h(
      'div.body',
      {},
      h(
        'div.row',
        {},
        h('code.grow.quiet', {}, file),
        canExport && button('Export', name, { action: 'tool:export', params: { name }, effect }),
      ),
      problem(error),
      source && h('pre.source', { tabindex: 0, role: 'group', 'aria-label': `Source of ${name}` }, source),
    ),
  );
}

/** @param {{tools: Tool[], patterns: Pattern[], config: {enabled: boolean, failureThreshold: number}}} shelf */
export function toolsView({ tools, patterns, config }) {
  const making = config.enabled
    ? `Frankenstein writes one when a step has failed ${counted(config.failureThreshold, 'time')} in the same way.`
    : 'Making tools from failures is turned off.';
  return [
    h(
      'section',
      {},
      h('h2', {}, 'Created tools'),
      tools.length
        ? tools.map(toolFold)
        : empty('No tools yet', `${making} Your agent can add one with `, h('code', {}, 'tool_create'), '.'),
    ),
    h(
      'section',
      {},
      h('h2', {}, 'Failure patterns'),
      patterns.length
        ? table(['Kind', 'Step', 'Times.number', 'Last seen', 'Remedy'], patterns.map(patternRow))
        : empty('No failures so far', 'Browser steps that fail are grouped here by tool, error, target and site.'),
    ),
  ];
}
