// The ways to Bridge.

/** @typedef {{event: string, time: number} & Record<string, any>} Happening */

const RETRY_MS = 1000;

/** @param {string} path */
const open = (path) => new WebSocket(`ws://${location.host}${path}`);

/**
 * Follows `/events` for as long as the page lives.
 * @param {(event: Happening) => void} hear
 * @param {() => void} lose
 */
export function follow(hear, lose) {
  const socket = open('/events');
  socket.addEventListener('message', ({ data }) => hear(JSON.parse(data)));
  socket.addEventListener('close', () => {
    lose();
    setTimeout(follow, RETRY_MS, hear, lose);
  });
}

/**
 * Each action has a socket of its own, so that a slow one holds up no other.
 * @param {string} action
 * @param {object} params
 * @returns {Promise<any>}
 */
export function control(action, params) {
  return new Promise((resolve, reject) => {
    const socket = open('/control');
    socket.addEventListener('open', () => socket.send(JSON.stringify({ action, params })));
    socket.addEventListener('close', () => reject(new Error('BarrHawk did not answer.')));
    socket.addEventListener('message', ({ data }) => {
      const { ok, result, error } = JSON.parse(data);
      if (ok) resolve(result);
      else reject(new Error(error.message));
      socket.close();
    });
  });
}

/** @param {string} path */
export async function read(path) {
  const body = await (await fetch(path)).json();
  if (body.error) throw new Error(body.error.message);
  return body;
}

/** @param {unknown} error */
export const reason = (error) => (error instanceof Error ? error.message : String(error));

/**
 * A function that has `work` done soon: never twice at once, with a rest between, and not while the tab is hidden.
 * @param {number} restMs
 * @param {() => unknown} work
 */
export function paced(restMs, work) {
  let [isDue, isBusy] = [false, false];
  const go = async () => {
    if (isBusy || !isDue || document.hidden) return;
    [isDue, isBusy] = [false, true];
    try {
      await work();
    } finally {
      setTimeout(() => {
        isBusy = false;
        go();
      }, restMs);
    }
  };
  document.addEventListener('visibilitychange', go);
  return () => {
    isDue = true;
    go();
  };
}
