// Which item of a list an element belongs to. A list that recycles its nodes shows another item in the same node, so
// a row is known by its text and not by its node.

import { UNREAD, clip, collapse, eachChild, hasLetter, isElement, parentOf } from './dom.js';
import { valueBeforeTyping } from './watch.js';

/** @typedef {{ rows: Row[], counts?: Map<string, number> }} Peers */
/** @typedef {{ element: Element, texts: string[], read: () => string[], outer: Row | null, peers: Peers, key?: string[] }} Row */
/** @typedef {{ row: Row | null, scope: string }} Place */

const ROW_TAGS = new Set(['tr', 'li']);
const ROW_ROLES = new Set(['row', 'listitem', 'option', 'treeitem']);
const NEVER_ROWS = new Set([
  'td',
  'th',
  'tbody',
  'thead',
  'ul',
  'ol',
  'body',
  'input',
  'select',
  'textarea',
  'slot',
  'p',
  'label',
]);
/** More text than this makes a part of the layout, not an item. */
const MAX_TEXTS = 60;

/** So few rows are a layout, which has no cause to recycle its nodes. */
export const FEW_ROWS = 8;
const ROW_CONTROLS = 'button,a[href],[role=button],[type=button],[type=submit],[type=checkbox],[type=radio]';
const MARKS = ['aria-label', 'alt', 'title', 'placeholder', 'href', 'src', 'data-id', 'data-key'];

/**
 * @param {Node} root
 * @param {boolean} withMarks whether attributes and the values of fields count as text
 */
function textsOf(root, withMarks = false) {
  /** @type {string[]} */
  const texts = [];
  const add = (/** @type {string | null | undefined} */ text) => text?.trim() && texts.push(text.trim());
  const visit = (/** @type {Node} */ node) => {
    if (texts.length > MAX_TEXTS) return;
    if (node.nodeType === 3) add(node.nodeValue);
    if (!isElement(node) || UNREAD.has(node.localName) || node.hasAttribute('contenteditable')) return;
    if (withMarks) {
      for (const name of MARKS) add(node.getAttribute(name));
      if (node.matches('textarea,input:not([type=password],[type=hidden])')) add(valueBeforeTyping(node));
    }
    eachChild(node, visit);
  };
  visit(root);
  return texts;
}

/**
 * @param {Element} one
 * @param {Element | null} other
 */
function areBuiltAlike(one, other) {
  if (other?.localName !== one.localName || other.classList[0] !== one.classList[0]) return false;
  if (one.firstElementChild) {
    const sameEnds =
      one.firstElementChild.localName === other.firstElementChild?.localName &&
      one.lastElementChild?.localName === other.lastElementChild?.localName;
    return sameEnds && (one.classList.length > 0 || one.childElementCount > 1 || hasSameWords(one, other));
  }
  return (one.localName === 'div' && one.classList.length > 0) || hasSameWords(one, other);
}

/**
 * @param {Element} one
 * @param {Element} other
 */
const hasSameWords = (one, other) => one.textContent?.replace(/\d+/g, '') === other.textContent?.replace(/\d+/g, '');

/** @param {Element} element */
export const isMarkedRow = (element) =>
  ROW_TAGS.has(element.localName) || ROW_ROLES.has(element.getAttribute('role') ?? '');

/**
 * @param {Element | null} one
 * @param {Element | null} other
 */
const areTwins = (one, other) =>
  one !== null && one.localName === other?.localName && one.textContent === other.textContent;

/** Whether a neighbour of its kind starts with the same control. @param {Element} element */
const repeatsControl = (element) =>
  element.firstElementChild !== null &&
  [element.nextElementSibling, element.previousElementSibling].some(
    (other) =>
      other?.localName === element.localName &&
      areTwins(element.querySelector(ROW_CONTROLS), other.querySelector(ROW_CONTROLS)),
  );

/** Whether it is a control that stands for a row with no element of its own, as in a CSS grid. @param {Element} element */
export function isLooseRow(element) {
  if (!element.matches(ROW_CONTROLS)) return false;
  let [before, after] = [element.previousElementSibling, element.nextElementSibling];
  for (let steps = 0; steps < FEW_ROWS && (before || after); steps++) {
    if (areTwins(element, before) || areTwins(element, after)) return true;
    [before, after] = [before?.previousElementSibling ?? null, after?.nextElementSibling ?? null];
  }
  return false;
}

/**
 * The texts between a loose row's control and its twin on one side.
 * @param {Element} control
 * @param {'previousSibling' | 'nextSibling'} side
 */
function textsBeside(control, side) {
  const texts = [];
  let node = control[side];
  for (let steps = 0; node && steps < MAX_TEXTS && !(isElement(node) && areTwins(control, node)); steps++) {
    texts.push(...textsOf(node));
    node = node[side];
  }
  return texts;
}

/**
 * @param {string[]} one
 * @param {string[]} other
 */
const areEqual = (one, other) => one.length === other.length && one.every((text, index) => text === other[index]);

/**
 * The rows among the children of `parent`, each with the way to read it that tells it from the others.
 * @param {ParentNode} parent
 */
function readRows(parent) {
  const rows = [];
  /** @type {'previousSibling' | 'nextSibling' | undefined} */
  let side;
  for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
    const element = child;
    if (!isRow(element)) continue;
    let read = () => textsOf(element);
    if (isLooseRow(element)) {
      readAsRows.add(parent);
      const own = (side ??= textsBeside(element, 'previousSibling').length > 0 ? 'previousSibling' : 'nextSibling');
      read = () => [...textsBeside(element, own), ...textsOf(element)];
    }
    rows.push({ element, read, texts: read() });
  }
  /** @type {Map<string, number>} */
  const counts = new Map();
  const wordings = rows.map((row) => row.texts.join('\n'));
  for (const wording of wordings) counts.set(wording, (counts.get(wording) ?? 0) + 1);
  for (const [index, row] of rows.entries()) {
    if (counts.get(wordings[index]) === 1 || !row.element.querySelector(ROW_CONTROLS)) continue;
    row.read = () => textsOf(row.element, true);
    row.texts = row.read();
  }
  return rows.filter(({ element, texts }) => texts.length > 0 && (texts.length <= MAX_TEXTS || isMarkedRow(element)));
}

/** @param {Element} element */
export const isRow = (element) =>
  isMarkedRow(element) ||
  isLooseRow(element) ||
  (!['td', 'th', 'tbody', 'thead'].includes(element.localName) && repeatsControl(element)) ||
  (!NEVER_ROWS.has(element.localName) &&
    (areBuiltAlike(element, element.nextElementSibling) || areBuiltAlike(element, element.previousElementSibling)));

/**
 * The words that set a dialog, form or section apart, or null for any other element.
 * @param {Element} element
 */
function scopeOf(element) {
  if (element.localName === 'dialog' || element.getAttribute('role')?.endsWith('dialog'))
    return textsOf(element).slice(0, 4).join(' ');
  if (!['form', 'section', 'fieldset', 'article', 'main', 'body'].includes(element.localName)) return null;
  const heading = element.querySelector('h1,h2,h3,h4,legend')?.textContent ?? '';
  return `${element.getAttribute('id') ?? ''} ${element.getAttribute('action') ?? ''} ${heading}`;
}

/**
 * The texts that tell a row from its peers: the first that only it has, and the first such with a letter.
 * @param {Row} row
 */
export function keyOf(row) {
  if (row.key) return row.key;
  if (!row.peers.counts) {
    const counts = (row.peers.counts = new Map());
    for (const peer of row.peers.rows)
      for (const text of new Set(peer.texts)) counts.set(text, (counts.get(text) ?? 0) + 1);
  }
  const own = row.texts.filter((text) => row.peers.counts?.get(text) === 1);
  const worded = own.filter(hasLetter);
  // "Row 3" may name a place in the list, and not the item that is in it.
  const number = Number(/\d+/.exec(worded[0] ?? '')?.[0]);
  const namesPlace = row.peers.rows[number] === row || row.peers.rows[number - 1] === row;
  // With no peers to compare, any of its words may be the one that matters.
  row.key = [...own.slice(0, 1), ...(row.peers.rows.length > 1 ? worded.slice(0, namesPlace ? 2 : 1) : worded)];
  // Rows can also differ only in how they combine texts that others have too.
  if (row.key.length === 0 && row.texts.some((text) => row.peers.counts?.get(text) !== row.peers.rows.length))
    row.key = row.texts;
  return row.key;
}

/**
 * Whether `texts` are those of the item that `row` showed.
 * @param {Row} row
 * @param {string[]} texts
 */
export function showsSameItem(row, texts) {
  if (areEqual(row.texts, texts)) return true;
  const kept = row.texts.filter((text) => texts.includes(text));
  return keyOf(row).every((text) => texts.includes(text)) && kept.length * 2 >= row.texts.length;
}

/**
 * Whether only a count has changed, as in "Apples: 2", and the words tell the row from a few that are as they were.
 * @param {Row} row
 * @param {string[]} texts
 */
function onlyCounted(row, texts) {
  const wordsOf = (/** @type {string[]} */ each) => each.join('\n').replace(/\d+/g, '');
  const { rows } = row.peers;
  const standsBy = (/** @type {Row} */ peer) =>
    peer === row || (wordsOf(peer.texts) !== wordsOf(texts) && areEqual(peer.texts, peer.read()));
  return rows.length > 1 && rows.length <= FEW_ROWS && wordsOf(row.texts) === wordsOf(texts) && rows.every(standsBy);
}

/** @param {Row} row */
export const rowText = (row) => clip(collapse(row.texts.join(' ')), 80);

/** The elements whose text has been read as that of a row. @type {WeakSet<Node>} */
export const readAsRows = new WeakSet();

/** One look at the page, during which nothing changes. */
export class Survey {
  /** @type {Map<Element, Place>} */
  #places = new Map();
  /** @type {Map<Node | null, Peers>} */
  #peers = new Map();
  /** @type {Map<Element, Row | null>} */
  #rows = new Map();
  /** @type {Map<Row, boolean>} */
  #verdicts = new Map();

  /**
   * @param {Element | null} element
   * @returns {Place}
   */
  placeOf(element) {
    if (!element) return { row: null, scope: location.pathname + location.hash };
    let place = this.#places.get(element);
    if (!place) {
      place = this.placeOf(parentOf(element));
      const scope = scopeOf(element);
      const row = this.#rowAt(element, place.row);
      if (row || scope !== null)
        place = { row: row ?? place.row, scope: scope === null ? place.scope : `${place.scope} ${scope}` };
      this.#places.set(element, place);
    }
    return place;
  }

  /**
   * @param {Element} element
   * @param {Row | null} outer
   */
  #rowAt(element, outer) {
    if (!this.#peers.has(element.parentNode) && isRow(element)) {
      /** @type {Peers} */
      const peers = { rows: [] };
      this.#peers.set(element.parentNode, peers);
      for (const read of readRows(/** @type {ParentNode} */ (element.parentNode))) {
        const row = { ...read, outer, peers };
        peers.rows.push(row);
        this.#rows.set(row.element, row);
        readAsRows.add(row.element);
      }
    }
    return this.#rows.get(element) ?? null;
  }

  /**
   * Whether each row around an element still shows the item that it showed.
   * @param {Row | null} row
   */
  isUnchanged(row) {
    for (; row; row = row.outer) {
      let holds = this.#verdicts.get(row);
      if (holds === undefined) {
        const texts = row.read();
        this.#verdicts.set(row, (holds = showsSameItem(row, texts) || onlyCounted(row, texts)));
      }
      if (!holds) return false;
    }
    return true;
  }
}
