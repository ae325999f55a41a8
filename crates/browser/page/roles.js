// Roles and states, as Chromium's accessibility tree gives them.

import { closest, isRendered, isVisible, keptForTheTurn, parentOf } from './dom.js';
import { LISTENS, listensFor } from './watch.js';

/** @param {string} list */
export const words = (list) => new Set(list.split(' '));

export const CONTROL_ROLES = words(
  'button link textbox searchbox checkbox radio switch combobox listbox option slider spinbutton tab menuitem menuitemcheckbox menuitemradio treeitem',
);
export const NAMED_BY_CONTENT = words(
  'button link checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio treeitem heading tooltip',
);
export const TOGGLE_ROLES = words('checkbox radio switch menuitemcheckbox menuitemradio');
export const LANDMARK_ROLES = words(
  'banner navigation main complementary contentinfo search region dialog alertdialog',
);
const OTHER_ROLES = words(
  'alert application article blockquote caption cell columnheader definition document feed figure form grid gridcell group heading img list listitem log marquee math menu menubar meter note paragraph progressbar radiogroup row rowgroup rowheader scrollbar separator status table tablist tabpanel term timer toolbar tooltip tree treegrid',
);

/** @param {string} pairs */
const table = (pairs) => new Map(pairs.split(' ').map((pair) => /** @type {[string, string]} */ (pair.split(':'))));

const TAG_ROLES = table(
  'article:article aside:complementary blockquote:blockquote button:button caption:caption dd:definition details:group dialog:dialog dt:term fieldset:group figure:figure form:form frame:iframe h1:heading h2:heading h3:heading h4:heading h5:heading h6:heading hr:separator iframe:iframe li:listitem main:main menu:list meter:meter nav:navigation ol:list optgroup:group option:option output:status p:paragraph progress:progressbar search:search summary:button table:table td:cell textarea:textbox tr:row ul:list canvas:canvas video:video audio:audio',
);
const INPUT_ROLES = table(
  'button:button submit:button reset:button image:button file:button checkbox:checkbox radio:radio range:slider number:spinbutton search:searchbox hidden:',
);

/** Every element that may be a control. */
export const CONTROLS = 'a[href],button,input,select,textarea,summary,[role],[contenteditable],[onclick],[tabindex]';

/** @param {Element} element */
export const isEditingHost = (element) =>
  element.hasAttribute('contenteditable') &&
  /** @type {HTMLElement} */ (element).isContentEditable &&
  !element.parentElement?.isContentEditable;

/** @param {Element} element */
function nativeRole(element) {
  switch (element.localName) {
    case 'a':
    case 'area':
      return element.hasAttribute('href') ? 'link' : '';
    case 'input': {
      const input = /** @type {HTMLInputElement} */ (element);
      return input.list && input.type !== 'range' ? 'combobox' : (INPUT_ROLES.get(input.type) ?? 'textbox');
    }
    case 'select': {
      const select = /** @type {HTMLSelectElement} */ (element);
      return select.size > 1 || (select.multiple && select.size !== 1) ? 'listbox' : 'combobox';
    }
    case 'img':
      return element.getAttribute('alt') === '' ? '' : 'img';
    case 'svg':
      return element.hasAttribute('aria-label') || element.firstElementChild?.localName === 'title' ? 'img' : '';
    case 'th': {
      const scope =
        element.getAttribute('scope') ?? (element.parentElement?.querySelector(':scope>td') ? 'row' : 'col');
      return scope.startsWith('row') ? 'rowheader' : 'columnheader';
    }
    case 'header':
    case 'footer':
      if (element.parentElement?.closest('article,aside,main,nav,section')) return '';
      return element.localName === 'header' ? 'banner' : 'contentinfo';
    case 'section':
      return element.hasAttribute('aria-label') || element.hasAttribute('aria-labelledby') ? 'region' : '';
    default:
      return isEditingHost(element) ? 'textbox' : (TAG_ROLES.get(element.localName) ?? '');
  }
}

/**
 * The role, or '' for a wrapper.
 * @param {Element} element
 */
export function roleOf(element) {
  const written = element.getAttribute('role');
  for (const role of written ? written.toLowerCase().split(/\s+/) : []) {
    if (CONTROL_ROLES.has(role) || LANDMARK_ROLES.has(role) || OTHER_ROLES.has(role)) return role;
    if (role === 'image') return 'img';
    if ((role === 'none' || role === 'presentation') && /** @type {HTMLElement} */ (element).tabIndex < 0) return '';
  }
  return nativeRole(element);
}

/** @param {Element} element */
export const isControl = (element) => CONTROL_ROLES.has(roleOf(element));

/** @param {Element} element */
export const isDisabled = (element) =>
  closest(
    element,
    (each) =>
      each.getAttribute('aria-disabled') === 'true' || (each.localName !== 'fieldset' && each.matches(':disabled')),
  ) !== null;

/**
 * @param {Element} element
 * @returns {boolean | 'mixed'}
 */
export function checkedOf(element) {
  if (element instanceof HTMLInputElement) return element.indeterminate ? 'mixed' : element.checked;
  const written = element.getAttribute('aria-checked');
  return written === 'mixed' ? written : written === 'true';
}

/** An element's own `labels` walks the whole document, so a table of buttons would take quadratic time. */
const labelsByControl = keptForTheTurn((/** @type {Node} */ root) => {
  /** @type {Map<Element | null, HTMLLabelElement[]>} */
  const labels = new Map();
  for (const label of /** @type {Document} */ (root).querySelectorAll('label'))
    if (label.control) labels.set(label.control, [...(labels.get(label.control) ?? []), label]);
  return labels;
});

/** @param {Element} element */
export const labelsOf = (element) =>
  ('labels' in element && labelsByControl(Node.prototype.getRootNode.call(element)).get(element)) || [];

/**
 * The label that a person sees and presses in place of a hidden checkbox, radio or file input.
 * @param {Element} element
 */
export const standInOf = (element) =>
  element instanceof HTMLInputElement && ['checkbox', 'radio', 'file'].includes(element.type)
    ? labelsOf(element).find(isVisible)
    : undefined;

/** Whether a person can see it or its stand-in. @param {Element} element */
export const isOffered = (element) => isRendered(element) || standInOf(element) !== undefined;

const HAND_CURSORS = words('pointer grab move');

/**
 * Whether an element with no role invites the pointer all the same.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function invitesPointer(element, style) {
  if (element === document.body || element === document.documentElement) return false;
  const html = /** @type {HTMLElement} */ (element);
  if (html.onclick || html.onmousedown || html.ondblclick || element.getAttribute('draggable') === 'true') return true;
  if (listensFor(element, LISTENS.click | LISTENS.pointer)) return true;
  const parent = HAND_CURSORS.has(style.cursor) && parentOf(element);
  return Boolean(parent && getComputedStyle(parent).cursor !== style.cursor);
}

const ARIA_STATES = ['expanded', 'selected', 'pressed', 'invalid', 'required', 'readonly', 'disabled', 'busy'];

/**
 * The states that a snapshot shows, each as ` [state]`.
 * @param {Element} element
 * @param {string} role
 */
export function statesOf(element, role) {
  if (role === 'heading') {
    return ` [level=${element.getAttribute('aria-level') ?? /^h(\d)$/.exec(element.localName)?.[1] ?? 2}]`;
  }
  /** @type {Set<string>} */
  const states = new Set();
  if (TOGGLE_ROLES.has(role) && checkedOf(element))
    states.add(checkedOf(element) === 'mixed' ? 'checked=mixed' : 'checked');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (/date|time|month|week|color|file/.test(element.type)) states.add(`type=${element.type}`);
    if (element.readOnly) states.add('readonly');
    if (element.required) states.add('required');
  }
  if (element instanceof HTMLOptionElement && element.selected) states.add('selected');
  if (element.localName === 'summary' && element.parentElement?.hasAttribute('open')) states.add('expanded');
  if (CONTROL_ROLES.has(role) && element.matches(':disabled')) states.add('disabled');
  if (element.hasAttributes()) {
    for (const state of ARIA_STATES) if (element.getAttribute(`aria-${state}`) === 'true') states.add(state);
  }
  return [...states].map((state) => ` [${state}]`).join('');
}
