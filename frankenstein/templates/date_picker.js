/** @import { Match, Step, Tools } from './failure.js' */
import { failure } from './failure.js';

export const description = `Sets a read-only date field, such as ${failure.target}, through its calendar, and reads it back.`;

export const schema = {
  type: 'object',
  properties: {
    target: { type: 'string', description: 'The field', default: failure.target },
    date: { type: 'string', description: 'Like 2025-12-31 or 31 December 2025' },
  },
  required: ['date'],
};

export const recovers = { kinds: ['needs_picker'], site: failure.site, replacesStep: true };

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const DAYS = ':is(td,[role=gridcell],[role=option],[aria-label],[data-date],[data-day],[class*=day i],button)';
const HEADING = String.raw`text=/^[a-z]{3,9}\W*\d{4}$/i`;
const ARROWS = ':is(button,a,[role=button],[class*=next i],[class*=prev i],[data-action])';
/** How long a calendar may take to open, turn or close. */
const TURN_MS = 1500;

/** @typedef {{ month: number, day: number }} Day `month` counts from January of the year 0. */

/** @param {string} message */
const refusal = (message) => Object.assign(new Error(message), { kind: 'invalid' });

/** Every day that a text can mean: 03/09/2025 is two. @param {string} text @returns {Day[]} */
function daysMeant(text) {
  const words = text.toLowerCase().match(/[a-z]{3,}/g) ?? [];
  const named = MONTHS.findIndex((month) => words.some((word) => month.startsWith(word))) + 1;
  const [a, b, c] = (text.match(/\d+/g) ?? []).map(Number);
  const orders = named
    ? [
        [b, named, a],
        [a, named, b],
      ]
    : [[a, b, c], [c, a, b], ...(a === b ? [] : [[c, b, a]])];
  return orders
    .filter(
      ([year, month, day]) =>
        year > 999 && month <= 12 && new Date(Date.UTC(year, month - 1, day)).getUTCMonth() === month - 1 && day <= 31,
    )
    .map(([year, month, day]) => ({ month: year * 12 + month - 1, day }));
}

/**
 * The days on show. Each says its own date, or else they are the run from 1 under the one heading, which leaves out
 * the days of the months before and after.
 * @param {(selector: string) => Promise<Match[]>} inside
 * @returns {Promise<(Day & Match)[]>}
 */
async function readDays(inside) {
  const cells = (await inside(DAYS)).filter((cell) => /^\d\d?$/.test(cell.text));
  const dated = cells.flatMap((cell) => {
    const said = ['aria-label', 'title', 'data-date', 'data-day'].map((name) => daysMeant(cell.attributes[name] ?? ''));
    const own = said.flat().find(({ day }) => day === Number(cell.text));
    return own ? [{ ...cell, ...own }] : [];
  });
  if (dated.length > 0) return dated;
  const months = (await inside(HEADING)).flatMap((heading) => daysMeant(`1 ${heading.text}`));
  /** @type {(Day & Match)[]} */
  const days = [];
  for (const cell of months.length === 1
    ? cells.filter((each) => !/week|wk|cw/i.test(each.attributes.class?.replace(/weekend/gi, '')))
    : []) {
    if (Number(cell.text) === days.length + 1) days.push({ ...cell, month: months[0].month, day: days.length + 1 });
  }
  return days;
}

/**
 * The arrow nearest to a day that turns by a month, or by a year where that is asked for and there is one.
 * @param {Match} cell @param {number} months @param {Tools} tools
 */
async function arrowFor(cell, months, tools) {
  const direction = months > 0 ? /next|^[›>→]$/im : /prev|^[‹<←]$/im;
  const hints = (/** @type {Match} */ { name, text, attributes }) =>
    [name, text, attributes.class, attributes['data-action']].join('\n');
  for (let up = 2; up < 10; up++) {
    const { data } = await tools.browser_elements({
      target: `${cell.ref} >> xpath=ancestor::*[${up}] >> ${ARROWS}`,
      opened: true,
    });
    const arrows = data.filter((each) => !/\d/.test(each.text) && direction.test(hints(each)) && !each.disabled);
    const [byYear, byMonth] = [true, false].map((isLong) =>
      arrows.find((each) => /year|super/i.test(hints(each)) === isLong),
    );
    if (byMonth) return (Math.abs(months) >= 12 && byYear) || byMonth;
  }
  throw refusal('The calendar does not go that far.');
}

/** @param {{ target?: string, date: string }} args @param {Tools} tools */
export default async function run({ target = failure.target, date }, tools) {
  const [wanted, other] = daysMeant(date);
  const isDayAlone = date.match(/\d+/g)?.length === (/[a-z]{3}/i.test(date) ? 2 : 3);
  if (!wanted || other || !isDayAlone) throw refusal(`"${date}" is not one clear day. Write it like 2025-12-31.`);
  const isWanted = (/** @type {Day} */ { month, day }) => month === wanted.month && day === wanted.day;
  const { field, page } = (await tools.browser_open({ target })).data;
  const inside = async (/** @type {string} */ selector) =>
    (await tools.browser_elements({ target: `${page} >> ${selector}`, opened: true })).data;
  const held = async () => (await tools.browser_elements({ target: field })).data[0].value;
  const daysOnce = async (/** @type {(days: Day[]) => boolean} */ areRight, within = TURN_MS) => {
    for (const until = Date.now() + within; ; await tools.browser_wait_for({ time: 0.05 })) {
      const days = await readDays(inside);
      if (areRight(days) || Date.now() > until) return days;
    }
  };
  const monthOf = (/** @type {Day[]} */ days) => days.find(({ day }) => day === 15)?.month ?? NaN;

  const before = await held();
  let days = await daysOnce((shown) => monthOf(shown) > 0);
  if (!monthOf(days))
    throw refusal('A click on the field opens no calendar that can be read. If one is open, close it first.');
  let wasChosen;
  try {
    const year = String(Math.floor(wanted.month / 12));
    const yearField =
      Math.abs(wanted.month - monthOf(days)) > 12 &&
      (await inside(':is(input,select)')).find((each) => /^\d{4}$/.test(each.value));
    if (yearField) {
      await tools.browser_fill_form({ fields: [{ target: yearField.ref, value: year }] });
      if (yearField.tag === 'input') await tools.browser_press_key({ key: 'End' });
      days = await readDays(inside);
    }
    while (!days.some(({ month, day }) => month === wanted.month && day === 15)) {
      const from = monthOf(days);
      await tools.browser_click({ target: (await arrowFor(days[0], wanted.month - from, tools)).ref });
      const isNearer = (/** @type {Day[]} */ shown) =>
        Math.abs(wanted.month - monthOf(shown)) < Math.abs(wanted.month - from);
      days = await daysOnce(isNearer);
      if (!isNearer(days)) throw refusal('The calendar does not go that far.');
    }
    const cells = days.filter(isWanted);
    const marked = (/** @type {RegExp} */ mark) => cells.some(({ attributes }) => mark.test(attributes.class ?? ''));
    if (cells.length === 0 || cells.some((cell) => cell.disabled) || marked(/disabled/i))
      throw refusal(`The calendar does not offer ${date}.`);
    // A second click on the chosen day takes it back in some calendars.
    wasChosen =
      before !== '' && (marked(/\bselected/i) || cells.some((cell) => cell.attributes['aria-selected'] === 'true'));
    if (!wasChosen) await tools.browser_click({ target: cells[0].ref });
  } finally {
    if ((await daysOnce((shown) => shown.length === 0, 400)).length > 0)
      await tools.browser_press_key({ key: 'Escape' });
  }
  const value = await held();
  // A field that shows two digits of the year shows them last.
  const century = Math.floor(wanted.month / 1200);
  const meant = daysMeant(/\d{4}/.test(value) ? value : value.replace(/\b\d\d$/, `${century}$&`));
  if (meant.some(isWanted) && (meant.length === 1 || wasChosen || value !== before))
    return `The field holds "${value}".`;
  throw refusal(`The field holds "${value}" after ${date} was chosen.`);
}

/** @param {Step} step @param {Tools} tools */
export async function recover({ args }, tools) {
  const { target, value, text = value, submit } = args.fields?.[0] ?? args;
  if (submit) throw refusal('A date that is picked sends no form. Leave submit out, and click the button.');
  return run({ target, date: text }, tools);
}
