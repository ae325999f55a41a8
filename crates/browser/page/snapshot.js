// The page as an outline: one line for each element that says or does something.

import { UNREAD, clip, collapse, eachChild, isElement, isFrame, isRendered, quote } from './dom.js';
import { KeptOutline } from './kept.js';
import { nameOf, valueOf } from './names.js';
import { isSeenAgain, refOf } from './refs.js';
import { CONTROL_ROLES, NAMED_BY_CONTENT, invitesPointer, roleOf, standInOf, statesOf, words } from './roles.js';
import { Survey } from './rows.js';

/** @typedef {{ element: Element, role: string, name: string, states: string, value: string, items: Item[], line?: string, ref?: number, isFrame?: boolean }} Entry */
/** @typedef {Entry | string} Item */

/** With no name, and one thing inside, these add nothing to that thing. */
const SILENT_ROLES = words('cell gridcell listitem paragraph group list form figure term definition article caption');
const LEAF_TAGS = words('input textarea img svg canvas video audio iframe frame progress meter hr');
const LONGEST_NAME = 200;

/** @param {Element} element */
export function addressOf(element) {
  const written = element.getAttribute('href') ?? '';
  const href = written !== '#' && URL.parse(written, document.baseURI);
  if (!href || !/^(https?|mailto|tel|file):/.test(href.protocol)) return '';
  if (href.origin !== location.origin) return href.href;
  return (
    (href.pathname === location.pathname && href.search === location.search && href.hash) ||
    href.pathname + href.search + href.hash
  );
}

/**
 * @param {Item} item
 * @returns {boolean}
 */
const holdsControl = (item) =>
  typeof item !== 'string' && (CONTROL_ROLES.has(item.role) || item.items.some(holdsControl));

/**
 * Whether an element that invites the pointer does so for the controls in it, as the hosts of components do.
 * @param {Element} element
 * @param {Item[]} items
 */
const onlyWraps = (element, items) =>
  items.some(holdsControl) && (items.every(holdsControl) || !looksClickable(element));

/** @param {Element} element */
const looksClickable = (element) => element.hasAttribute('onclick') || getComputedStyle(element).cursor === 'pointer';

/** Collects the items of one entry, joining the text of inline elements. */
class Outline {
  /** @type {Item[]} */
  items = [];
  text = '';

  /** @param {KeptOutline} [kept] */
  constructor(kept) {
    this.kept = kept;
  }

  flush() {
    const text = this.text && collapse(this.text);
    if (text) this.items.push(text);
    this.text = '';
    return this.items;
  }

  /** @param {Item} item */
  push(item) {
    this.flush().push(item);
  }

  /**
   * @param {Element} element
   * @param {boolean} withText
   */
  addChildren(element, withText) {
    eachChild(element, (child) => {
      if (isElement(child)) this.add(child, withText);
      else if (withText && child.nodeType === 3) this.text += child.nodeValue;
    });
    return this;
  }

  /**
   * @param {Element} element
   * @param {boolean} withText false inside what has its text as a name already
   */
  add(element, withText) {
    const part = withText && this.kept?.parts.get(element);
    if (part) {
      this.flush();
      for (const item of part) this.items.push(item);
      return;
    }
    const tag = element.localName;
    if (UNREAD.has(tag) || element.getAttribute('aria-hidden') === 'true' || element.hasAttribute('inert')) return;
    this.kept?.visited.push(element);
    const style = getComputedStyle(element);
    const display = style.display;
    if (display === 'none' || (display !== 'contents' && !element.checkVisibility())) return;
    if (style.visibility !== 'visible') {
      eachChild(element, (child) => isElement(child) && this.add(child, withText));
      return;
    }
    const role = roleOf(element);
    if (element instanceof HTMLLabelElement && element.control && !role)
      return this.addLabel(element, element.control, withText);
    const isInline = display === 'contents' || (display.startsWith('inline') && tag !== 'br');
    if (role && role !== 'rowgroup' && (withText || CONTROL_ROLES.has(role))) return this.addEntry(element, role);
    // What only listens around controls is most likely the root that a framework delegates to.
    const isOwnControl = () =>
      looksClickable(element) || !element.querySelector('a[href],button,input,select,textarea');
    if (withText && invitesPointer(element, style) && isOwnControl()) {
      return this.addEntry(element, '');
    }
    if (tag === 'svg' && !element.querySelector('text,a,[role]')) return;
    if (isInline) {
      this.addChildren(element, withText);
      if (display !== 'inline' && display !== 'contents') this.text += ' ';
      return;
    }
    const start = this.flush().length;
    const only =
      this.addChildren(element, withText && tag !== 'legend').flush().length === start + 1 && this.items[start];
    if (typeof only === 'string')
      this.items[start] = { element, role: '', name: '', states: '', value: only, items: [] };
    if (withText) this.kept?.parts.set(element, this.items.slice(start));
  }

  /**
   * A label's text is its control's name, so it gets no line of its own.
   * @param {HTMLLabelElement} label
   * @param {HTMLElement} control
   * @param {boolean} withText
   */
  addLabel(label, control, withText) {
    const isShown = isRendered(control) && !control.closest('[aria-hidden=true]');
    const standsIn = !isShown && standInOf(control) === label;
    if (standsIn) this.addEntry(control, roleOf(control));
    const isRenamed = control.hasAttribute('aria-label') || control.hasAttribute('aria-labelledby');
    this.addChildren(label, withText && (isRenamed || !(isShown || standsIn))).flush();
  }

  /**
   * @param {Element} element
   * @param {string} role '' for an element that only invites the pointer
   */
  addEntry(element, role) {
    const hasName =
      CONTROL_ROLES.has(role) || !SILENT_ROLES.has(role) || element.hasAttributes() || element.localName === 'fieldset';
    const name = hasName ? nameOf(element) : '';
    const value = role === 'link' ? addressOf(element) : valueOf(element, role);
    const entry = {
      element,
      role,
      name,
      states: role ? statesOf(element, role) : ' [clickable]',
      value,
      items: /** @type {Item[]} */ ([]),
    };
    if (element instanceof HTMLSelectElement) {
      const optionOf = (/** @type {HTMLOptionElement} */ option) => ({
        element: option,
        role: 'option',
        name: collapse(option.label),
        states: statesOf(option, 'option'),
        value: '',
        items: [],
      });
      entry.items = [...element.options].filter((option) => !option.hidden).map(optionOf);
      if (role === 'listbox') entry.value = '';
    } else if (!LEAF_TAGS.has(element.localName) && role !== 'textbox') {
      const isSpoken = NAMED_BY_CONTENT.has(role) && name.length <= LONGEST_NAME && !element.hasAttribute('aria-label');
      const items = new Outline(this.kept).addChildren(element, !isSpoken && !(role === 'combobox' && value)).flush();
      entry.items = items.filter(
        (item) =>
          (typeof item === 'string' ? item : item.role === '' || item.role === 'caption' ? item.value : null) !==
            name || !name,
      );
    }
    if (!role && !name && onlyWraps(element, entry.items)) return entry.items.forEach((item) => this.push(item));
    // An icon's tooltip names nothing, but is all that tells its control from the next.
    const tooltip = !name && CONTROL_ROLES.has(role) && element.querySelector('[title]')?.getAttribute('title');
    if (tooltip && entry.items.length === 0) entry.items = [tooltip];
    const [only] = entry.items;
    if (entry.items.length === 1 && !entry.value && (typeof only === 'string' || (only.role === '' && !only.states))) {
      entry.value = typeof only === 'string' ? only : only.value;
      entry.items = [];
    }
    if (!role && typeof entry.items[0] === 'string')
      [entry.value, ...entry.items] = /** @type {[string]} */ (entry.items);
    if (role && !name && !entry.value && !CONTROL_ROLES.has(role) && !entry.states) {
      if (entry.items.length === 0 && !['iframe', 'canvas', 'video', 'progressbar'].includes(role)) return;
      if (entry.items.length === 1 && SILENT_ROLES.has(role)) return this.push(only);
    }
    this.push(entry);
    if (entry.items.length > 0) this.kept?.parts.set(element, [entry]);
  }
}

/** @param {string} value */
const shown = (value) => (/[^ -~\xa0-\uffff]|^\s|\s$/.test(value) ? quote(value) : value);

/**
 * @param {Item[]} items
 * @param {{ depth?: number, boxes?: boolean }} options
 */
function render(items, { depth = Infinity, boxes = false }) {
  const survey = new Survey();
  /** @type {string[]} */
  const lines = [];
  /** @type {{ ref: number, line: number }[]} */
  const frames = [];
  const write = (/** @type {Item} */ item, /** @type {string} */ indent) => {
    if (typeof item === 'string') return void lines.push(`${indent}- text: ${shown(item)}`);
    const { element, role, name, value } = item;
    const goesDeeper = indent.length / 2 + 1 < depth;
    if (!item.line || !isSeenAgain(element, item.ref)) {
      let line = `- ${role || 'generic'}${name ? ` ${quote(clip(name, LONGEST_NAME))}` : ''}${item.states}`;
      // The options of a drop-down are chosen by label, through the select.
      if (element.localName !== 'option' || element.checkVisibility()) {
        item.ref = refOf(element, survey, role, name || (CONTROL_ROLES.has(role) ? '' : value));
        line += ` [ref=e${item.ref}]`;
      }
      if (boxes) {
        const box = element.getBoundingClientRect();
        line += ` [box=${[box.x, box.y, box.width, box.height].map(Math.round).join(',')}]`;
      }
      item.isFrame = isFrame(element);
      item.line = value ? `${line}: ${shown(value)}` : item.items.length > 0 && !goesDeeper ? `${line}: …` : line;
    }
    if (item.ref && item.isFrame) frames.push({ ref: item.ref, line: lines.length });
    lines.push(indent + item.line);
    if (goesDeeper) for (const inner of item.items) write(inner, `${indent}  `);
  };
  for (const item of items) write(item, '');
  return { text: lines.join('\n'), frames };
}

/**
 * @param {Element | null} root
 * @param {{ depth?: number, boxes?: boolean }} options
 * @param {KeptOutline} [kept]
 */
export function snapshotOf(root, options, kept) {
  const outline = new Outline(kept);
  if (root) outline.add(root, true);
  kept?.watch();
  return render(outline.flush(), options);
}

/** @type {KeptOutline | undefined} */
let lastOutline;

/** The whole page, read afresh. @param {{ depth?: number, boxes?: boolean }} options */
export function pageSnapshot(options) {
  lastOutline?.discard();
  lastOutline = options.depth || options.boxes ? undefined : new KeptOutline();
  return snapshotOf(document.documentElement, options, lastOutline);
}

/** The whole page after an action. Of a large one, only what may have changed is read again. */
export const snapshotAfter = () =>
  lastOutline?.refresh() ? snapshotOf(document.documentElement, {}, lastOutline) : pageSnapshot({});
