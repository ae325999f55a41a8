// The script's side of the sandbox. Everything crosses it as JSON.

/** A function is sent as its source, which is how `browser_evaluate` takes one. @type {(key: string, value: unknown) => unknown} */
const sendable = (_, value) => (typeof value === 'function' ? String(value) : value);

/** @param {any} module */
export async function describe(module) {
  const { name, type, description, schema, recovers } = module;
  const [runs, canRecover] = [module.default, module.recover].map((entry) => typeof entry === 'function');
  return JSON.stringify({ name, type, description, schema, recovers, runs, canRecover });
}

/**
 * @param {any} module
 * @param {string} task
 * @param {(request: string) => string} host
 */
export async function enter(module, task, host) {
  const { entry, input, headed } = JSON.parse(task);
  const caller =
    (/** @type {string} */ name) =>
    async (args = {}, /** @type {{ timeoutMs?: number }} */ { timeoutMs } = {}) => {
      const request = { name, args, timeoutMs: timeoutMs === undefined ? null : Math.round(timeoutMs) };
      const { Ok: output, Err: error } = JSON.parse(host(JSON.stringify(request, sendable)));
      if (output) return { text: output.text, data: output.data };
      throw Object.assign(new Error(error.message), { kind: error.kind, details: error.details });
    };
  const get = (/** @type {object} */ _, /** @type {string | symbol} */ name) =>
    name === 'headed' ? headed : typeof name === 'string' && name !== 'then' ? caller(name) : undefined;
  const result = await module[entry](input, new Proxy({}, { get }));
  return JSON.stringify(result ?? null, (_, value) => (typeof value === 'string' ? value.toWellFormed() : value));
}
