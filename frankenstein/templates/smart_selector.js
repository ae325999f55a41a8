/** @import { Step, Tools } from './failure.js' */
import { failure } from './failure.js';

export const description = `Clicks or types into the element that ${failure.target} means, where that selector has no match or several. Refuses unless the healer is sure.`;

export const schema = {
  type: 'object',
  properties: {
    target: { type: 'string', description: 'The selector that fails', default: failure.target },
    text: { type: 'string', description: 'Type this instead of clicking' },
  },
};

export const recovers = {
  kinds: ['not_found', 'ambiguous'],
  site: failure.site,
  target: failure.target,
  replacesStep: true,
};

const FILLING = ['browser_type', 'browser_select_option', 'browser_fill_form', 'browser_set_files'];
const ACTING = [...FILLING, 'browser_click', 'browser_hover', 'browser_drop'];

/** @param {string} tool @param {Step['args']} args @param {Tools} tools */
async function actElsewhere(tool, args, tools) {
  const field = args.fields?.[0];
  const { target } = field ?? args;
  const { data: found } = await tools.browser_relocate({ target, fills: FILLING.includes(tool) });
  const moved = field ? { fields: [{ ...field, target: found.target }] } : { target: found.target };
  const done = await tools[tool]({ ...args, ...moved });
  return `Took ${found.selector} for ${target}. ${found.reasoning}\n${done.text}`;
}

/** @param {{ target?: string, text?: string }} args @param {Tools} tools */
export default async function run({ target = failure.target, text }, tools) {
  if (text !== undefined) return actElsewhere('browser_type', { target, text }, tools);
  return actElsewhere(failure.tool === 'browser_hover' ? failure.tool : 'browser_click', { target }, tools);
}

/** @param {Step} step @param {Tools} tools */
export async function recover({ tool, args, error }, tools) {
  // The healer chooses among controls, so it can't say what a screenshot or a script was meant for.
  if (!ACTING.includes(tool)) throw Object.assign(new Error(error.message), error);
  return actElsewhere(tool, args, tools);
}
