// Refs: the names by which a snapshot's reader points at elements. A ref means an element in its row, and never another.

import { Refusal, clip, isRendered, queryAll, quote } from './dom.js';
import { contentOf, nameOf, titleOf } from './names.js';
import { roleOf } from './roles.js';
import { Survey, keyOf, rowText, showsSameItem } from './rows.js';

/** @typedef {import('./rows.js').Place} Place */
/** @typedef {{ ref: number, element: Element, role: string, name: string, place: Place, firstSeen: number, lastSeen: number }} Known */

/** How many refs of removed elements are kept, for the sake of their re-rendered twins. */
const REMOVED_KEPT = 5000;
const DESTROYS = /^(delete|remove|destroy|discard)\b/i;

/** @type {Map<number, Known>} */
const byRef = new Map();
/** @type {WeakMap<Element, Known>} */
const byElement = new WeakMap();
let nextRef = 1;
let callNumber = 0;
let pruneAt = REMOVED_KEPT;

/**
 * The host numbers refs across all frames and documents, so that none is ever used twice.
 * @param {number} heard the first ref of this frame that the host has not heard of
 * @param {number} next
 */
export function continueRefs(heard, next) {
  // An answer was lost, and the host may have given these numbers to another frame.
  if (callNumber > 0 && heard < nextRef) {
    for (const known of byRef.values()) if (known.ref >= heard) forgetRef(known);
  }
  nextRef = next;
  callNumber++;
  if (byRef.size > pruneAt) {
    const removed = [...byRef.values()].filter(
      (known) => !known.element.isConnected || byElement.get(known.element) !== known,
    );
    removed.slice(0, -REMOVED_KEPT).forEach(forgetRef);
    pruneAt = byRef.size + REMOVED_KEPT;
  }
}

/** @param {Known} known */
function forgetRef(known) {
  byRef.delete(known.ref);
  if (byElement.get(known.element) === known) byElement.delete(known.element);
}

export const firstFreeRef = () => nextRef;

/**
 * @param {Element} element
 * @param {Survey} survey
 * @param {string} role
 * @param {string} name or else its text
 */
export function refOf(
  element,
  survey = new Survey(),
  role = roleOf(element),
  name = nameOf(element) || contentOf(element),
) {
  const place = survey.placeOf(element);
  let known = byElement.get(element);
  if (known && survey.isUnchanged(known.place.row)) {
    known.role = role;
    known.name = name;
    known.place = place;
    known.lastSeen = callNumber;
  } else {
    known = { ref: nextRef++, element, role, name, place, firstSeen: callNumber, lastSeen: callNumber };
    byRef.set(known.ref, known);
    byElement.set(element, known);
  }
  return known.ref;
}

/**
 * Notes that an element is seen again as it was. False if that is no longer its ref.
 * @param {Element} element
 * @param {number | undefined} ref
 */
export function isSeenAgain(element, ref) {
  const known = byElement.get(element);
  if (!known || known.ref !== ref) return false;
  known.lastSeen = callNumber;
  return true;
}

/**
 * A ref that lasts while its row's text changes, as a dropdown's does with each key and choice.
 * @param {Element} element
 */
export function pinnedRefOf(element) {
  const known = /** @type {Known} */ (byRef.get(refOf(element)));
  if (!known.place.row) return known.ref;
  byRef.set(nextRef, { ...known, ref: nextRef, place: { row: null, scope: 'pinned' } });
  return nextRef++;
}

/**
 * `button "Save" [ref=e4]`, and its row if it has one.
 * @param {Element} element
 */
export function mention(element, survey = new Survey()) {
  const { row } = survey.placeOf(element);
  const inRow =
    row &&
    row.element !== element &&
    !keyOf(row).includes(contentOf(element)) &&
    !roleOf(element).endsWith('dialog') &&
    row.peers.rows.length > 1 &&
    row.texts.length > 1;
  return `${titleOf(element)} [ref=e${refOf(element, survey)}]${inRow ? ` in ${quote(rowText(row))}` : ''}`;
}

/**
 * @param {Place} old
 * @param {Place} place
 */
function isSamePlace(old, place) {
  let [before, after] = [old.row, place.row];
  for (; before && after; [before, after] = [before.outer, after.outer]) {
    const isToldApart = before.peers.rows.length === 1 || keyOf(before).length > 0;
    if (!isToldApart || !showsSameItem(before, after.texts)) return false;
  }
  return !before && old.scope === place.scope;
}

/**
 * The element that now stands for `old`: the only one of its kind in its place, then and now.
 * @param {Known} old
 * @param {Survey} survey
 */
function twinOf(old, survey) {
  for (const other of byRef.values()) {
    const wasBeside = other !== old && other.firstSeen <= old.lastSeen && other.lastSeen >= old.lastSeen;
    if (wasBeside && other.role === old.role && other.name === old.name && isSamePlace(old.place, other.place))
      return undefined;
  }
  const twins = queryAll(document, CSS.escape(old.element.localName)).filter(
    (element) =>
      roleOf(element) === old.role &&
      isRendered(element) &&
      isSamePlace(old.place, survey.placeOf(element)) &&
      (nameOf(element) || (old.name && contentOf(element))) === old.name,
  );
  return twins.length === 1 ? twins[0] : undefined;
}

/** @param {number} ref */
export function elementOfRef(ref) {
  const known = byRef.get(ref);
  const advice = 'Take a new snapshot, and use a ref from that.';
  if (!known) throw new Refusal('stale', `e${ref} is not on this page. ${advice}`);
  const survey = new Survey();
  const { element, place, role, name } = known;
  if (element.isConnected && survey.isUnchanged(place.row)) {
    // A label may change, but a button that now destroys something is not the one that the reader saw.
    const latest = role === 'button' && !DESTROYS.test(name) ? nameOf(element) : '';
    if (!DESTROYS.test(latest)) return element;
    throw new Refusal(
      'stale',
      `e${ref} was button ${quote(clip(name, 60))}, and now says ${quote(clip(latest, 60))}. ${advice}`,
    );
  }
  const twin = twinOf(known, survey);
  if (twin) return twin;
  const was = `e${ref} was ${role || element.localName} ${quote(clip(name, 60))}${place.row ? ` in ${quote(rowText(place.row))}` : ''}`;
  throw new Refusal(
    'stale',
    `${was}, ${element.isConnected ? 'and its row now shows something else' : 'which has left the page'}. ${advice}`,
  );
}

/** The element that a selector's match has been replaced by, if any. @param {Element} element */
export function successorOf(element) {
  const known = byElement.get(element);
  if (element.isConnected) return element;
  const id = element.getAttribute('id');
  const namesake = id ? document.getElementById(id) : null;
  const survey = new Survey();
  const isInPlace =
    known && namesake && roleOf(namesake) === known.role && isSamePlace(known.place, survey.placeOf(namesake));
  return isInPlace ? namesake : known && twinOf(known, survey);
}
