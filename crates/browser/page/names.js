// Accessible names, after the W3C's "Accessible Name and Description Computation" and what Chromium makes of it.

import { UNREAD, clip, collapse, eachChild, isElement, isRendered, keptForTheTurn, quote } from './dom.js';
import { NAMED_BY_CONTENT, labelsOf, roleOf, words } from './roles.js';

/** @typedef {{ seen: Set<Element>, inReference: boolean, withHidden: boolean }} Naming */

const FIELD_ROLES = words('textbox searchbox combobox listbox slider spinbutton');
/** Chromium leaves these out of a name that is made of content. */
const CONTAINER_ROLES = words(
  'menu menubar tree treegrid grid dialog alertdialog tablist toolbar radiogroup group navigation',
);
/** @type {Record<string, string | undefined>} */
const CAPTION_TAGS = { fieldset: 'legend', table: 'caption', figure: 'figcaption', svg: 'title' };
/** @type {Record<string, string | undefined>} */
const DEFAULT_LABELS = { submit: 'Submit', reset: 'Reset', image: 'Submit' };

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const content = style.content;
  if (!content.includes('"') || style.display === 'none') return '';
  const spoken =
    content
      .replace(/url\("(?:[^"\\]|\\.)*"\)/g, '')
      .split(/ \/ (?=")/)
      .at(-1) ?? '';
  const text = [...spoken.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map((match) => match[1]).join('');
  const unescaped = text.replace(
    /\\([0-9a-f]{1,6}) ?|\\(.)/gi,
    (_, code, char) => char ?? String.fromCodePoint(parseInt(code, 16)),
  );
  return style.display === 'inline' ? unescaped : ` ${unescaped} `;
}

/**
 * @param {Element} element
 * @param {Naming} naming
 */
function contentText(element, naming) {
  let text = '';
  eachChild(element, (child) => {
    if (child.nodeType === 3) text += child.nodeValue;
    if (!isElement(child) || UNREAD.has(child.localName)) return;
    if (!naming.withHidden && (child.getAttribute('aria-hidden') === 'true' || !isRendered(child))) return;
    const part = textOf(child, naming, false);
    const { display } = getComputedStyle(child);
    const isInline =
      display === 'inline' && !['br', 'img', 'svg'].includes(child.localName) && !child.hasAttribute('aria-label');
    text += isInline || display === 'contents' ? part : ` ${part} `;
  });
  return generatedText(element, '::before') + text + generatedText(element, '::after');
}

/**
 * @param {Element} element
 * @param {Naming} naming
 */
function referencedText(element, naming) {
  const root = /** @type {Document} */ (element.getRootNode());
  const ids = naming.inReference ? [] : (element.getAttribute('aria-labelledby')?.split(/\s+/) ?? []);
  const targets = ids.flatMap((id) => root.getElementById?.(id) ?? []);
  const withHidden = (/** @type {Element} */ target) =>
    !isRendered(target) || target.getAttribute('aria-hidden') === 'true';
  const seen = (/** @type {Element} */ target) => new Set(target === element ? [] : [element]);
  return targets
    .map((target) => textOf(target, { seen: seen(target), inReference: true, withHidden: withHidden(target) }, false))
    .join(' ');
}

/**
 * What HTML itself names an element by.
 * @param {Element} element
 * @param {Naming} naming
 */
function nativeText(element, naming) {
  const labels = labelsOf(element).filter((label) => !naming.seen.has(label));
  const labelled = labels.map((label) => textOf(label, { ...naming, withHidden: !isRendered(label) }, false)).join(' ');
  if (labelled.trim()) return labelled;
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return element.multiple ? 'Choose Files' : 'Choose File';
    if (roleOf(element) !== 'button') return '';
    return element.alt || (element.getAttribute('value') ?? DEFAULT_LABELS[element.type] ?? '');
  }
  if (element.localName === 'img' || element.localName === 'area') return element.getAttribute('alt') ?? '';
  if (element.localName === 'option' || element.localName === 'optgroup')
    return /** @type {HTMLOptionElement} */ (element).label;
  const captionTag = CAPTION_TAGS[element.localName];
  const caption = captionTag && element.querySelector(`:scope>${captionTag}`);
  return caption ? contentText(caption, { ...naming, withHidden: naming.withHidden || captionTag === 'title' }) : '';
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @param {boolean} isSubject whether this is the element being named, and not a part of its name
 * @returns {string}
 */
function textOf(element, naming, isSubject) {
  if (naming.seen.has(element)) return '';
  naming.seen.add(element);
  const role = roleOf(element);
  if (!isSubject && FIELD_ROLES.has(role)) return valueOf(element, role);
  const written =
    referencedText(element, naming).trim() || element.getAttribute('aria-label')?.trim() || nativeText(element, naming);
  if (written.trim()) return written;
  const readsContent = isSubject ? NAMED_BY_CONTENT.has(role) : naming.inReference || !CONTAINER_ROLES.has(role);
  const content = readsContent ? contentText(element, naming) : '';
  if (content.trim()) return content;
  const hint = ['title', 'placeholder', 'aria-placeholder'].map((name) => element.getAttribute(name)).find(Boolean);
  return hint && (isSubject || role) ? hint : content;
}

export const nameOf = keptForTheTurn((/** @type {Element} */ element) =>
  collapse(textOf(element, { seen: new Set(), inReference: false, withHidden: false }, true)),
);

/** The text in an element, as a name would read it. @param {Element} element */
export const contentOf = (element) =>
  collapse(contentText(element, { seen: new Set(), inReference: false, withHidden: false }));

/** @param {Element} element */
export const isPassword = (element) =>
  element instanceof HTMLInputElement && (element.type === 'password' || /-password/.test(element.autocomplete));

/**
 * What a field shows. A password is masked.
 * @param {Element} element
 * @param {string} role
 * @returns {string}
 */
export function valueOf(element, role) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((option) => option.label).join(', ');
  if (element instanceof HTMLInputElement && element.type === 'file')
    return [...(element.files ?? [])].map((file) => file.name).join(', ');
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
    if (!FIELD_ROLES.has(role)) return '';
    return isPassword(element) && element.value ? '***' : element.value;
  }
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (role === 'textbox' || role === 'searchbox' || role === 'combobox')
    return /** @type {HTMLElement} */ (element).innerText?.trim() ?? '';
  return element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow') ?? '';
}

/**
 * `button "Save"`, for messages.
 * @param {Element} element
 */
export function titleOf(element) {
  const role = roleOf(element);
  const name = nameOf(element) || (FIELD_ROLES.has(role) ? '' : contentOf(element));
  const id = element.getAttribute('id');
  return `${role || element.localName}${name ? ` ${quote(clip(name, 60))}` : id ? `#${id}` : ''}`;
}
