// Runs before the scripts of each frame of a crawl, and of no other. The host blocks writing requests too, but it is not
// asked about sockets and shared workers, nor about what a page sends as it closes.

(() => {
  /** What the page was kept from: a method, or OPEN for a new tab, and a URL. @type {[string, string][]} */
  const held = [];
  Object.defineProperty(window, '__barrhawkHeld', { value: held });

  /** @param {string} method @param {unknown} url */
  const hold = (method, url) =>
    void held.push([method.toUpperCase(), URL.parse(`${url}`, document.baseURI)?.href ?? '']);
  /** @param {string} method */
  const reads = (method) => /^(get|head)$/i.test(method);
  const never = () => new Promise(() => {});

  /**
   * @param {any} owner
   * @param {string} name
   * @param {(original: Function, self: any, args: any[]) => unknown} apply
   */
  function replace(owner, name, apply) {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply });
  }

  replace(window, 'fetch', (original, self, [input, options]) => {
    const method = options?.method ?? input?.method ?? 'GET';
    if (reads(method)) return original.call(self, input, options);
    hold(method, input?.url ?? input);
    return Promise.reject(new TypeError('Failed to fetch'));
  });
  // A request to nowhere fails in the way that the page expects.
  replace(XMLHttpRequest.prototype, 'open', (original, self, [method, url, ...rest]) => {
    if (!reads(method)) hold(method, url);
    return original.call(self, method, reads(method) ? url : 'about:invalid', ...rest);
  });
  replace(Navigator.prototype, 'sendBeacon', (_, __, [url]) => (hold('POST', url), true));
  replace(window, 'fetchLater', () => ({ activated: false }));
  replace(window, 'open', (_, __, [url]) => (hold('OPEN', url ?? ''), null));
  replace(window.ServiceWorkerContainer?.prototype, 'register', never);

  replace(HTMLFormElement.prototype, 'submit', () => {});
  addEventListener('submit', (event) => (event.preventDefault(), event.stopImmediatePropagation()), true);

  replace(window, 'alert', () => {});
  replace(window, 'print', () => {});
  replace(window, 'confirm', () => false);
  replace(window, 'prompt', () => null);

  /** The crawl opens a link's address without a click, so it never meets the question that a listener would ask. */
  const listeners = new WeakMap();
  Object.defineProperty(window, '__barrhawkClickListeners', { value: listeners });
  replace(EventTarget.prototype, 'addEventListener', (original, self, args) => {
    if (args[0] === 'click' && self instanceof Element) listeners.set(self, [...(listeners.get(self) ?? []), args[1]]);
    return original.apply(self, args);
  });

  // The browser fetches what speculation rules name without asking the host, and has no switch against it. It acts on
  // them only after observers have run, and forgets those whose script is gone.
  const RULES = 'script[type*=speculationrules i]';
  const rulesRemover = new MutationObserver((records) => {
    for (const { target, addedNodes } of records) {
      for (const node of addedNodes) if (node instanceof Element) removeRules(node);
      if (target instanceof HTMLScriptElement) removeRules(target);
    }
  });
  /** @param {Element} element */
  function removeRules(element) {
    for (const script of element.matches(RULES) ? [element] : element.querySelectorAll(RULES)) script.remove();
  }
  rulesRemover.observe(document, { childList: true, subtree: true });
  replace(Element.prototype, 'attachShadow', (original, self, args) => {
    const root = original.apply(self, args);
    rulesRemover.observe(root, { childList: true, subtree: true });
    return root;
  });

  // These never connect, and never fail, since a dev server's client reloads the page when its socket does.
  for (const name of ['WebSocket', 'WebSocketStream', 'WebTransport', 'Worker', 'SharedWorker']) {
    const all = /** @type {any} */ (window);
    if (!all[name]) continue;
    all[name] = class extends EventTarget {
      static CONNECTING = 0;
      static OPEN = 1;
      static CLOSING = 2;
      static CLOSED = 3;
      readyState = 0;
      opened = never();
      ready = never();
      closed = never();
      port = new MessageChannel().port1;
      /** @param {unknown} url */
      constructor(url) {
        super();
        hold(name.endsWith('Worker') ? 'WORKER' : 'SOCKET', url);
      }
      send() {}
      close() {}
      postMessage() {}
      terminate() {}
    };
  }
  replace(window.RTCDataChannel?.prototype, 'send', () => {});
})();
