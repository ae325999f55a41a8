/** @import { Step, Tools } from './failure.js' */
import { failure } from './failure.js';

export const description = `Clicks or types into a target that is inside a frame, such as ${failure.target}. Refuses when several frames have it.`;

export const schema = {
  type: 'object',
  properties: {
    target: { type: 'string', description: 'A selector, as it would be inside the frame', default: failure.target },
    text: { type: 'string', description: 'Type this instead of clicking' },
  },
};

// Only this target: another that the page has lost may have a namesake in any frame, such as a chat's "Send".
export const recovers = { kinds: ['in_other_frame'], site: failure.site, target: failure.target, replacesStep: true };

/** @param {{ target?: string, text?: string }} args @param {Tools} tools */
export default async function run({ target = failure.target, text }, tools) {
  const [tool, args] = text === undefined ? ['browser_click', { target }] : ['browser_type', { target, text }];
  return tools[tool](args, { timeoutMs: 1000 }).catch((error) => {
    if (error.kind !== 'in_other_frame') throw error;
    return recover({ tool, args, error }, tools);
  });
}

/** @param {Step} step @param {Tools} tools */
export async function recover({ tool, args, error }, tools) {
  const field = args.fields?.[0];
  const { target } = field ?? args;
  /** @type {string[]} */
  const ways = error.details?.frames.map((/** @type {string} */ frame) => `${frame} >> ${target}`);
  if (!target) throw Object.assign(new Error(error.message), error);
  if (ways.length > 1) {
    const message = `${ways.length} frames have ${target}. Give one of:\n- ${ways.join('\n- ')}`;
    throw Object.assign(new Error(message), { kind: 'ambiguous' });
  }
  return tools[tool]({ ...args, ...(field ? { fields: [{ ...field, target: ways[0] }] } : { target: ways[0] }) });
}
