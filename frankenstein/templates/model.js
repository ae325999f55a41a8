import { failure } from './failure.js';

export const description = `Clears the way for ${failure.tool} on ${failure.target ?? failure.site}. A model wrote it.`;
export const recovers = { kinds: [failure.kind], tools: [failure.tool], target: failure.target, site: failure.site };

/** @param {object} _ @param {any} tools */
export default async function run(_, tools) {
  await Promise.resolve(tools); // BODY
}

export const recover = run;
