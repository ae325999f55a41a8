/** @import { Step, Tools } from './failure.js' */
import { failure } from './failure.js';

export const description = `Waits while a person solves the CAPTCHA on ${failure.site}. Without --headed it fails as needs_human. It never touches the challenge.`;

export const schema = { type: 'object', properties: {} };

export const recovers = { kinds: ['captcha'], site: failure.site };

/** Within the default stepTimeoutMs. Raise both to give the person longer. */
const WAIT_MS = 25000;

/** @param {object} _args @param {Tools} tools */
export default async function run(_args, tools) {
  const until = Date.now() + WAIT_MS;
  while ((await tools.browser_challenges({})).data.length > 0) {
    if (!tools.headed || Date.now() > until) {
      const why = tools.headed
        ? `Nobody solved the challenge within ${WAIT_MS / 1000} s.`
        : "A person has to solve the challenge. Run with --headed, or give the app its provider's test keys.";
      throw Object.assign(new Error(why), { kind: 'needs_human' });
    }
    await tools.browser_wait_for({ time: 0.25 });
  }
  return 'No challenge is waiting.';
}

/** @param {Step} _step @param {Tools} tools */
export async function recover(_step, tools) {
  return run({}, tools);
}
