// Builds and updates the page. Text only ever becomes text nodes, so nothing that is shown can be markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

const SVG_TAGS = new Set(['svg', 'rect', 'title']);

/**
 * @param {string} name A tag and its classes: `td.number.quiet`.
 * @param {Attributes} attributes
 * @param {(Child | Child[])[]} children
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split('.');
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS('http://www.w3.org/2000/svg', tag)
    : document.createElement(tag);
  if (classes.length) element.setAttribute('class', classes.join(' '));
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(key, value === true ? '' : String(value));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
function nodes(children) {
  const present = children.flat().filter((child) => child || child === 0);
  return present.map((child) => (child instanceof Node ? child : new Text(String(child))));
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * Gives an element these children. Nodes that are already there stay, and with them focus, selection and open folds.
 * @param {string} id
 * @param {(Child | Child[])[]} children
 */
export function show(id, ...children) {
  patch(byId(id), nodes(children));
}

/** @param {Node} node */
const identity = (node) => `${node.nodeName} ${node instanceof Element ? node.getAttribute('data-key') : null}`;

/** @param {Element} parent @param {Node[]} wanted */
function patch(parent, wanted) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const kept = wanted.map((fresh) => {
    const old = spare.get(identity(fresh))?.shift();
    if (old instanceof Element && fresh instanceof Element) patchElement(old, fresh);
    else if (old && old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return old ?? fresh;
  });
  for (const unused of [...spare.values()].flat()) unused.remove();
  kept.forEach((node, index) => {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  });
}

/** @param {Element} old @param {Element} fresh */
function patchElement(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Once the reader has used a fold, it is theirs.
    if (value === old.getAttribute(name) || (name === 'open' && used.has(old))) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  patch(old, [...fresh.childNodes]);
}

/** @type {WeakSet<Element>} */
const used = new WeakSet();
for (const type of ['pointerdown', 'keydown']) {
  addEventListener(type, ({ target }) => {
    for (let around = target instanceof Element ? target : null; around; around = around.parentElement)
      used.add(around);
  });
}

/** @param {string} state */
export const status = (state, label = state) => h(`span.status.${state}`, {}, label);

/** @param {string} title @param {Child[]} advice */
export const empty = (title, ...advice) => h('p.empty', {}, h('strong', {}, title), advice);

/** @param {string | undefined} text */
export const problem = (text) => text && h('pre.problem', {}, text);

/** @param {string[]} headings Each a text, then any classes: `Memory.number`. @param {Node[]} rows */
export function table(headings, rows) {
  const heading = (/** @type {string} */ written) => {
    const [text, ...classes] = written.split('.');
    return h('th', {}, h(['div', ...classes].join('.'), {}, text));
  };
  return h('table', {}, h('thead', {}, h('tr', {}, headings.map(heading))), h('tbody', {}, rows));
}

/**
 * A button that sends an action to `/control`. One with `effect` asks first.
 * @param {string} verb
 * @param {string} subject
 * @param {{action: string, params?: object, effect?: string}} order
 */
export function button(verb, subject, { action, params = {}, effect }) {
  const name = `${verb} ${subject}`;
  const asks = effect ? { 'data-ask': `${name}?`, 'data-effect': effect } : {};
  return h(
    'button.small',
    { 'aria-label': name, 'data-action': action, 'data-params': JSON.stringify(params), ...asks },
    verb,
  );
}

/** @param {number | undefined} ms */
export function duration(ms) {
  if (ms === undefined) return '';
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} ms */
export const clock = (ms) => new Date(ms).toTimeString().slice(0, 8);

/** @param {number} ms */
export function ago(ms) {
  const minutes = Math.floor((Date.now() - ms) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return `${minutes < 1440 ? `${Math.floor(minutes / 60)} h` : counted(Math.floor(minutes / 1440), 'day')} ago`;
}
