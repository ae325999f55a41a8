// The parts of a large page's last outline that still hold, so that an action costs what it changed.
//
// Markup is watched. Styles and values can't be, so each element is asked again whether it shows, and each field what
// it holds. Only a change of cursor or of generated text that has its cause elsewhere waits for the next full snapshot.

import { eachChild, isElement, parentOf } from './dom.js';
import { nameOf, valueOf } from './names.js';
import { labelsOf } from './roles.js';
import { FEW_ROWS, isRow, readAsRows } from './rows.js';
import { shadowOf } from './watch.js';

/** @typedef {import('./snapshot.js').Item} Item */

/** With fewer elements, the whole outline is as quick. */
const LARGE_PAGE = 300;
const MOST_MUTATIONS = 2000;
const SHOWS = { visibilityProperty: true };
const MUTATIONS = { subtree: true, childList: true, attributes: true, characterData: true };

/** @param {Element} element */
const isNamedElsewhere = (element) => element.hasAttribute('aria-labelledby') || labelsOf(element).length > 0;

/** All that can change about an element with no mutation in it. @param {any} element */
function lookOf(element) {
  const style = element.checkVisibility(SHOWS) ? null : getComputedStyle(element);
  const value = element instanceof HTMLSelectElement ? valueOf(element, '') : element.value;
  const name = isNamedElsewhere(element) && nameOf(element);
  return `${style?.display} ${style?.visibility} ${element.checked} ${element.indeterminate} ${!shadowOf(element)} ${value} ${name}`;
}

/** Whether its look is no more than that it shows. @param {Element} element */
const isPlain = (element) =>
  !/^(input|select|textarea)$|-/.test(element.localName) &&
  !isNamedElsewhere(element) &&
  element.checkVisibility(SHOWS);

export class KeptOutline {
  /** What each block came to. @type {WeakMap<Element, Item[]>} */
  parts = new WeakMap();
  /** The elements that the outline being made has come by. @type {Element[]} */
  visited = [];
  /** '' for a plain element. @type {Map<Element, string>} */
  #looks = new Map();
  /** Null once there are too many. @type {MutationRecord[] | null} */
  #mutations = [];
  #observer = new MutationObserver((records) => this.#note(records));
  #address = location.href;

  /** @param {MutationRecord[]} records */
  #note(records) {
    if (this.#mutations && this.#mutations.length + records.length <= MOST_MUTATIONS) this.#mutations.push(...records);
    else this.discard();
  }

  discard() {
    this.#observer.disconnect();
    this.#mutations = null;
  }

  /** Begins to watch what has just been outlined. */
  watch() {
    if (this.#looks.size + this.visited.length < LARGE_PAGE) return this.discard();
    this.#observer.observe(document, MUTATIONS);
    for (const element of this.visited.splice(0)) {
      this.#looks.set(element, isPlain(element) ? '' : lookOf(element));
      const shadow = shadowOf(element);
      if (shadow) this.#observer.observe(shadow, MUTATIONS);
    }
  }

  /** Drops the parts that may have changed. False if none is worth keeping. */
  refresh() {
    this.#note(this.#observer.takeRecords());
    if (!this.#mutations || this.#address !== location.href) return false;
    /** @type {Set<Element>[]} */
    const [changed, around] = [new Set(), new Set()];
    for (const { target, type, attributeName, addedNodes } of this.#mutations.splice(0)) {
      const element = isElement(target) ? target : target instanceof ShadowRoot ? target.host : parentOf(target);
      if (!element) return false;
      if (attributeName === 'slot' && element.parentElement) changed.add(element.parentElement);
      (type === 'attributes' || shadowOf(element) ? changed : around).add(element);
      for (const node of addedNodes) if (isElement(node)) changed.add(node);
      // A new neighbour can make a row of what was none.
      if (type === 'childList' && element.childElementCount <= FEW_ROWS)
        for (const child of element.children) if (isRow(child)) changed.add(child);
    }
    for (const [element, look] of this.#looks) {
      if (look ? look === lookOf(element) : element.checkVisibility(SHOWS)) continue;
      this.#looks.delete(element);
      if (element.isConnected) changed.add(element);
    }
    for (const element of changed) for (const label of labelsOf(element)) changed.add(label);
    this.#drop(changed, around);
    return true;
  }

  /**
   * @param {Set<Element>} changed with all that is in them
   * @param {Set<Element>} around whose own text or children have changed
   */
  #drop(changed, around) {
    const dropped = new Set();
    for (const element of [...changed, ...around]) {
      for (let /** @type {Element | null} */ outer = element; outer && !dropped.has(outer); outer = parentOf(outer)) {
        dropped.add(outer);
        this.parts.delete(outer);
        // The refs in a row depend on all of its text.
        if (readAsRows.has(outer)) changed.add(outer);
      }
    }
    dropped.clear();
    const dropAll = (/** @type {Node} */ node) => {
      if (!isElement(node) || dropped.has(node)) return;
      dropped.add(node);
      this.parts.delete(node);
      eachChild(node, dropAll);
    };
    changed.forEach(dropAll);
  }
}
