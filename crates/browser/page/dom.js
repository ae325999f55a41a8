// The page as it is drawn: through shadow roots and slots.

import { shadowOf } from './watch.js';

/** An answer that the host turns into an error, at once or when its patience ends. */
export class Refusal {
  /**
   * @param {string} kind
   * @param {string} message
   * @param {{ retry?: boolean, hover?: { x: number, y: number }, details?: object }} [more]
   */
  constructor(kind, message, more = {}) {
    this.refusal = { kind, message, ...more };
  }
}

/** @param {string} text */
export const collapse = (text) => text.replace(/[\s\u200b]+/g, ' ').trim();

/**
 * A pattern with Unicode classes. Those of a literal are looked up whenever the script is parsed, in every frame.
 * @param {string} source
 */
export const unicode = (source, flags = '') => new RegExp(source, `${flags}u`);

/** Such text needs no Unicode tables, which take each new renderer milliseconds to load. @param {string} text */
export const isAscii = (text) => !/[^\t-\r -~]/.test(text);

/** @param {string} text */
export const hasLetter = (text) => /[A-Za-z]/.test(text) || (!isAscii(text) && unicode('\\p{L}').test(text));

/** Spacing and curly quotes don't matter. @param {string} text */
export const plain = (text) =>
  isAscii(text)
    ? collapse(text)
    : collapse(text)
        .replace(/[‘’‚′]/g, "'")
        .replace(/[“”„″]/g, '"')
        .replace(/\u00ad/g, '')
        .normalize();

/**
 * Keeps each answer of `work` until our script next yields.
 * @template Key, Value
 * @param {(key: Key) => Value} work
 * @returns {(key: Key) => Value}
 */
export function keptForTheTurn(work) {
  const answers = new Map();
  return (key) => {
    if (answers.size === 0) Promise.resolve().then(() => answers.clear());
    if (!answers.has(key)) answers.set(key, work(key));
    return answers.get(key);
  };
}

/**
 * Cuts between words, so as not to leave half a secret, which masking would miss.
 * @param {string} text
 * @param {number} length
 */
export function clip(text, length) {
  if (text.length <= length) return text;
  const space = text.indexOf(' ', length);
  return space < 0 && text.length < length + 200
    ? text
    : `${text.slice(0, space < 0 ? length : Math.min(space, length + 200))}…`;
}

/** @param {string} text */
export const quote = (text) => JSON.stringify(text);

/**
 * @param {Node} node
 * @returns {node is Element}
 */
export const isElement = (node) => node.nodeType === 1;

/**
 * @param {Element} element
 * @param {(child: Node) => void} visit
 */
export function eachChild(element, visit) {
  if (element.localName === 'slot') {
    const assigned = /** @type {HTMLSlotElement} */ (element).assignedNodes?.() ?? [];
    if (assigned.length > 0) return assigned.forEach((node) => visit(node));
  }
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) visit(child);
}

/**
 * A form's fields hide its properties of the same name, and a walk up through such a one would never end.
 * @param {Node} node
 * @returns {Element | null}
 */
const parentElementOf = (node) =>
  node instanceof HTMLFormElement ? Reflect.get(Element.prototype, 'parentElement', node) : node.parentElement;

/**
 * The parent in the markup, or the host of a shadow root.
 * @param {Node} node
 * @returns {Element | null}
 */
export const outerOf = (node) =>
  parentElementOf(node) ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);

/**
 * The parent as drawn: the slot, for slotted content.
 * @param {Node} node
 * @returns {Element | null}
 */
export function parentOf(node) {
  const root = node.parentElement && shadowOf(node.parentElement);
  if (!root) return outerOf(node);
  const slot = /** @type {Element} */ (node).assignedSlot;
  return (
    slot ?? [...root.querySelectorAll('slot')].find((each) => each.assignedNodes().includes(node)) ?? node.parentElement
  );
}

/**
 * The element itself or its nearest ancestor that fits.
 * @param {Element | null} element
 * @param {(each: Element) => unknown} fits
 */
export function closest(element, fits) {
  while (element && !fits(element)) element = parentOf(element);
  return element;
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
export const holds = (outer, inner) => closest(inner, (each) => each === outer) !== null;

/** `scope` and every shadow root under it. */
export const rootsUnder = keptForTheTurn((/** @type {Document | Element} */ scope) => {
  const own = isElement(scope) && shadowOf(scope);
  /** @type {ParentNode[]} */
  const roots = own ? [scope, own] : [scope];
  for (const root of roots) {
    const all = root.querySelectorAll('*');
    for (let index = 0; index < all.length; index++) {
      const shadow = shadowOf(all[index]);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
});

/**
 * @param {Document | Element} scope
 * @param {string} css
 */
export const queryAll = (scope, css) => rootsUnder(scope).flatMap((root) => [...root.querySelectorAll(css)]);

/**
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let found = document.elementFromPoint(x, y);
  for (let root = found && shadowOf(found); root; root = found && shadowOf(found)) {
    const inner = root.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== root) break;
    found = inner;
  }
  // Text that is slotted straight into a host is reported as the host.
  const slots = found ? (shadowOf(found)?.querySelectorAll('slot') ?? []) : [];
  const covers = (/** @type {DOMRect} */ box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  return (
    [...slots].find((slot) =>
      slot.assignedNodes().some((node) => !isElement(node) && boxesOfText(node).some(covers)),
    ) ?? found
  );
}

/** @param {Node} node */
export function boxesOfText(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return [...range.getClientRects()];
}

/**
 * The boxes that an element takes, or else those of its content.
 * @param {Element} element
 * @returns {DOMRect[]}
 */
export function boxesOf(element) {
  const hasArea = (/** @type {DOMRect} */ box) => box.width > 0 && box.height > 0;
  const boxes = [...element.getClientRects()].filter(hasArea);
  if (boxes.length > 0) return boxes;
  const style = getComputedStyle(element);
  if (style.display !== 'none' && style.overflow === 'visible') {
    eachChild(element, (child) =>
      boxes.push(...(isElement(child) ? boxesOf(child) : boxesOfText(child).filter(hasArea))),
    );
  }
  return boxes;
}

/**
 * Whether it is drawn, though perhaps with no size.
 * @param {Element} element
 * @returns {boolean}
 */
export function isRendered(element) {
  if (element.checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(element);
  return parent !== null && getComputedStyle(element).display === 'contents' && isRendered(parent);
}

/** @param {Element} element */
export const isVisible = (element) => isRendered(element) && boxesOf(element).length > 0;

export function focusedElement() {
  let found = document.activeElement;
  for (let inner; found && (inner = shadowOf(found)?.activeElement);) found = inner;
  return found;
}

/** @param {Element} element */
export const isFrame = (element) => element.localName === 'iframe' || element.localName === 'frame';

/** Elements whose content is never read as text. */
export const UNREAD = new Set(['script', 'style', 'noscript', 'template', 'head', 'title', 'meta', 'link', 'datalist']);
