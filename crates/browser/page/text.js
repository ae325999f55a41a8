// The text that a person can see, leaving out what is only a field's value.

import {
  UNREAD,
  boxesOf,
  boxesOfText,
  clip,
  collapse,
  eachChild,
  isAscii,
  isElement,
  isRendered,
  parentOf,
  plain,
  unicode,
} from './dom.js';
import { isEditingHost } from './roles.js';

/** @typedef {{ text: string, pieces: { end: number, node: Node, owner: Element }[] }} Reading */

/**
 * The text under `root` that is drawn, with a space between blocks.
 * @param {Element} root
 * @returns {Reading}
 */
export function readText(root) {
  /** @type {Reading['pieces']} */
  const pieces = [];
  let text = '';
  const add = (/** @type {Node} */ node, /** @type {Element} */ owner, /** @type {string} */ piece) => {
    text += /[^\x20-\x7e\s]/.test(piece) ? plain(`.${piece}.`).slice(1, -1) : piece;
    pieces.push({ end: text.length, node, owner });
  };
  const visit = (/** @type {Element} */ element) => {
    const tag = element.localName;
    if (UNREAD.has(tag) || tag === 'textarea' || tag === 'select' || isEditingHost(element)) return;
    const { display, visibility } = getComputedStyle(element);
    if (display === 'none') return;
    const gap = (display === 'inline' && tag !== 'br') || display === 'contents' ? '' : ' ';
    text += gap;
    if (element instanceof HTMLInputElement && ['submit', 'button', 'reset'].includes(element.type))
      add(element, element, element.value);
    eachChild(element, (child) => {
      if (isElement(child)) visit(child);
      else if (child.nodeType === 3 && visibility === 'visible') add(child, element, child.nodeValue ?? '');
    });
    text += gap;
  };
  visit(root);
  return { text, pieces };
}

/**
 * Whether some of `boxes`, which lie in `owner`, can be seen or scrolled to.
 * @param {Element} owner
 * @param {DOMRect[]} boxes
 */
function canBeSeen(owner, boxes) {
  let left = boxes.filter((box) => box.width > 0 && box.height > 1);
  let position = 'static';
  let scrolls = false;
  for (let /** @type {Element | null} */ element = owner; element && left.length > 0; element = parentOf(element)) {
    const style = getComputedStyle(element);
    if (
      Number(style.opacity) < 0.05 ||
      /^rect\([01]px,? [01]px/.test(style.clip) ||
      /inset\((50|100)%/.test(style.clipPath)
    )
      return false;
    if (position === 'fixed' || (position === 'absolute' && style.position === 'static')) continue;
    position = style.position;
    if (
      style.overflow === 'visible' ||
      style.display === 'inline' ||
      element === document.body ||
      element === document.documentElement
    )
      continue;
    const frame = element.getBoundingClientRect();
    if (frame.width <= 1 || frame.height <= 1) return false;
    scrolls ||= /auto|scroll/.test(style.overflow);
    if (!scrolls)
      left = left.filter(
        (box) => box.right > frame.left && box.left < frame.right && box.bottom > frame.top && box.top < frame.bottom,
      );
  }
  const isReachable = (/** @type {DOMRect} */ box) =>
    position === 'fixed'
      ? box.right > 0 && box.bottom > 0 && box.left < innerWidth && box.top < innerHeight
      : (box.right + scrollX > 0 || document.dir === 'rtl') && box.bottom + scrollY > 0;
  return left.some((box) => scrolls || isReachable(box));
}

/** @param {Element} element */
export const isSeen = (element) => isRendered(element) && canBeSeen(element, boxesOf(element));

/** @param {Reading['pieces'][number]} piece */
function isPieceSeen({ node, owner }) {
  if (isElement(node)) return isSeen(node);
  if (!node.nodeValue?.trim()) return true;
  const style = getComputedStyle(owner);
  const isTransparent = /^rgba\(.*, 0\)$/.test(style.color) && style.backgroundClip !== 'text';
  const isFolded = owner instanceof HTMLDetailsElement && !owner.open;
  return !isTransparent && !isFolded && isRendered(owner) && canBeSeen(owner, boxesOfText(node));
}

/** @param {string} pair */
const isInsideWord = (pair) => (isAscii(pair) ? /^[A-Za-z]{2}/ : unicode('^[\\p{Lu}\\p{Ll}]{2}')).test(pair);

/**
 * How often `wanted` is shown in a reading. A number doesn't match inside a longer one, nor a word at the end of
 * another: "Total: 5" is not in "Total: 5.99", and "paid" is not in "unpaid".
 * @param {Reading} reading
 * @param {string} wanted
 * @param {boolean} anyCase
 */
export function countText({ text, pieces }, wanted, anyCase) {
  const phrase = plain(wanted);
  const body = phrase
    .split(' ')
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    .join('\\s*')
    .replace(/(?<=\d)\\s\*(?=\d)/g, '\\s+');
  const pattern = new RegExp(
    `${/^\d/.test(phrase) ? '(?<!\\d[.,]?)' : ''}${body}${/\d$/.test(phrase) ? '(?![.,]?\\d)' : ''}`,
    isAscii(phrase) ? 'gi' : 'giu',
  );
  const counted = { seen: 0, hidden: 0 };
  let first = 0;
  for (const match of text.matchAll(pattern)) {
    while (pieces[first].end <= match.index) first++;
    const startsPiece = pieces[first - 1]?.end === match.index;
    if (!startsPiece && match.index > 0 && isInsideWord(text[match.index - 1] + match[0])) continue;
    let last = first;
    while (pieces[last].end < match.index + match[0].length) last++;
    const span = pieces.slice(first, last + 1);
    const isSameCase = match[0].replace(/\s/g, '') === phrase.replace(/\s/g, '');
    if (!anyCase && !isSameCase && !span.some(({ owner }) => getComputedStyle(owner).textTransform !== 'none'))
      continue;
    counted[span.every(isPieceSeen) ? 'seen' : 'hidden']++;
  }
  return counted;
}

/**
 * How many pairs of neighbouring letters two texts share, from 0 to 1.
 * @param {string} wanted
 */
export function likenessTo(wanted) {
  const pairsOf = (/** @type {string} */ text) =>
    new Set([...text.toLowerCase()].map((_, index, chars) => chars.slice(index, index + 2).join('')));
  const pairs = pairsOf(wanted);
  return (/** @type {string} */ text) => {
    const others = pairsOf(text.slice(0, 200));
    return (2 * [...others].filter((pair) => pairs.has(pair)).length) / (pairs.size + others.size);
  };
}

/**
 * The shown text that is most like `wanted`.
 * @param {Reading} reading
 * @param {string} wanted
 */
export function nearestText({ pieces }, wanted) {
  const likeness = likenessTo(wanted);
  const scored = pieces
    .slice(0, 20000)
    .map((piece) => ({ piece, text: collapse(piece.node.nodeValue ?? '') }))
    .map((each) => ({ ...each, score: likeness(each.text) }))
    .filter(({ score }) => score > 0.3);
  const best = scored.sort((a, b) => b.score - a.score).find(({ piece }) => isPieceSeen(piece));
  return best ? clip(best.text, 120) : '';
}
