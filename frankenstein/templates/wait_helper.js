/** @import { Step, Tools } from './failure.js' */
import { failure } from './failure.js';

const WAIT_MS = 20000;
const awaited = failure.target ?? JSON.stringify(failure.text ?? failure.textGone ?? 'a target');

export const description = `Waits up to ${WAIT_MS / 1000} s for ${awaited}, which is slow: until a target is visible, enabled and still, or a text shows or is gone.`;

export const schema = {
  type: 'object',
  properties: {
    target: { type: 'string', description: `Wait until this can be used. With no argument at all, for ${awaited}` },
    text: { type: 'string', description: 'Wait until this shows' },
    textGone: { type: 'string', description: 'Wait until this is gone' },
  },
};

// Only for what was slow: any other step that times out should not take longer to fail.
export const recovers = {
  kinds: ['timeout'],
  site: failure.site,
  ...(failure.target ? { target: failure.target } : { tools: [failure.tool] }),
};

/** @typedef {{ target?: string, text?: string, textGone?: string, fills?: boolean }} Condition */

/** @param {Condition} condition @param {Tools} tools */
async function waitFor({ target, fills, text, textGone }, tools) {
  if (target) return tools.browser_ready({ target, fills }, { timeoutMs: WAIT_MS });
  if (text || textGone) return tools.browser_wait_for({ text, textGone }, { timeoutMs: WAIT_MS });
  throw Object.assign(new Error('There is no target or text to wait for.'), { kind: 'timeout' });
}

/** @param {Condition} args @param {Tools} tools */
export default async function run(args, tools) {
  return waitFor(args.target || args.text || args.textGone ? args : failure, tools);
}

/** @param {Step} step @param {Tools} tools */
export async function recover({ tool, args }, tools) {
  if (tool === 'browser_wait_for') return waitFor(args, tools);
  const target = args.target ?? args.startTarget ?? args.fields?.[0].target;
  return waitFor({ target, fills: /type|select|fill/.test(tool) }, tools);
}
