/** @import { Match, Step, Tools } from './failure.js' */
import { failure } from './failure.js';

export const description = `Chooses options by their exact labels in a list that is no <select>, such as ${failure.target}, and reads the choice back.`;

export const schema = {
  type: 'object',
  properties: {
    target: { type: 'string', description: 'The closed list', default: failure.target },
    values: { type: 'array', items: { type: 'string' }, description: 'The labels to choose' },
  },
  required: ['values'],
};

export const recovers = { kinds: ['not_a_select'], site: failure.site, replacesStep: true };

const OPTIONS = ':is([role=option],[role^=menuitem],li:not(:has(li,[role=option],[role^=menuitem]),[role=option] *))';
/** How long options may take to arrive. */
const LOAD_MS = 2000;

/** @param {string} kind @param {string} message */
const refusal = (kind, message) => Object.assign(new Error(message), { kind });
/** @param {string} label */
const bare = (label) => label.replace(/\s+/g, ' ').trim().toLowerCase();
/** @param {Match} option */
const labelOf = (option) => option.text || option.name;

/**
 * Runs in the page. Gives a field's own text, that of the nearest box around it that has any, and all that stands
 * around it but its options.
 * @param {any} field
 */
function textsAt(field) {
  const boxes = [field];
  // What another list shows is not this one's choice.
  while (boxes.length < 4 && boxes.at(-1).parentElement?.querySelectorAll('select,[role=combobox]').length <= 1)
    boxes.push(boxes.at(-1).parentElement);
  const texts = boxes.map((box) => String(box.value || box.innerText).trim());
  const lists = [...boxes.at(-1).querySelectorAll('[role=listbox],[role=menu]')].filter((each) => each.offsetHeight);
  const around = lists.reduce((text, list) => text.replace(list.innerText.trim(), ''), texts.at(-1));
  return { own: texts[0], nearest: texts.find(Boolean) ?? '', around };
}

class List {
  /** @param {string | undefined} target @param {Tools} tools */
  constructor(target, tools) {
    this.tools = tools;
    this.refs = { field: target ?? '', page: '' };
    /** What a search has left in the field. */
    this.searched = '';
  }

  /** With the ref from `browser_open`, which outlasts a change of what the list shows. */
  async field() {
    const { data } = await this.tools.browser_elements({ target: this.refs.field });
    return { ...data[0], ref: this.refs.field };
  }

  /** @param {string} selector */
  async inside(selector) {
    return (await this.tools.browser_elements({ target: `${this.refs.page} >> ${selector}`, opened: true })).data;
  }

  /** The options, once they are as wanted or time is up. @param {(options: Match[]) => unknown} areWanted */
  async options(areWanted = () => true, within = LOAD_MS) {
    for (const until = Date.now() + within; ; await this.tools.browser_wait_for({ time: 0.05 })) {
      const options = await this.inside(OPTIONS);
      if (areWanted(options) || Date.now() > until) return options;
    }
  }

  async open() {
    this.refs = (await this.tools.browser_open({ target: this.refs.field })).data;
    await this.options((options) => options.length > 0);
  }

  /** Looks at what is drawn, then searches or else scrolls. @param {string} value @param {Match} field */
  async find(value, field) {
    const named = (/** @type {Match[]} */ options) => options.filter((option) => bare(labelOf(option)) === bare(value));
    let options = await this.options();
    const seen = new Set(options.map(labelOf));
    const isSearchable =
      field.tag === 'input' && !('readonly' in field.attributes || 'aria-readonly' in field.attributes);
    const search = isSearchable ? field : (await this.inside('input:is([type=text],[type=search],:not([type]))'))[0];
    // Without its last letter, the search text can be told from the choice.
    for (const text of search ? [value.slice(0, -1), value].filter(Boolean) : []) {
      const looksChosen = text !== value && isSearchable && bare(field.value) === bare(value);
      if (named(options).length > 0 && !looksChosen) break;
      await this.tools.browser_type({ target: search.ref, text });
      options = await this.options((found) => named(found).length > 0);
      if (isSearchable) this.searched = bare((await this.field()).value);
    }
    // A virtual list draws only the options in view. Scrolling ends when it brings no new ones.
    for (let move = /** @type {object} */ ({ to: 'top' }), last; !search && named(options).length === 0; move = {}) {
      if (options.length === 0) break;
      await this.tools.browser_scroll({ target: options[options.length - 1].ref, ...move });
      options = await this.options();
      options.forEach((option) => seen.add(labelOf(option)));
      if (last === (last = options.map(labelOf).join())) break;
    }
    const exact = named(options).filter((option) => labelOf(option) === value);
    const [option, twin] = exact.length > 0 ? exact : named(options);
    if (twin) throw refusal('ambiguous', `Several options are called "${value}". Click the one that is meant.`);
    if (option && !option.disabled) return option;
    if (options.length + seen.size === 0) throw refusal('invalid', `No list with "${value}" opens.`);
    const listed = [...new Set([...options.map(labelOf), ...seen])].slice(0, 40).map((label) => JSON.stringify(label));
    throw refusal('invalid', `${option ? 'Disabled' : 'No'} option "${value}". The options: ${listed.join(', ')}.`);
  }

  /** Escape is only for an open list: otherwise it would close the dialog around it. */
  async close() {
    const isGone = (/** @type {Match[]} */ options) => options.length === 0;
    const field = await this.field();
    const expanded = field.attributes['aria-expanded'];
    if (field.role === 'listbox') return true;
    if (expanded ? expanded === 'true' : !isGone(await this.options(isGone, 400)))
      await this.tools.browser_press_key({ key: 'Escape' });
    // Text that only searched goes with the focus, and so is not taken for a choice.
    await this.tools.browser_evaluate({ target: field.ref, function: '(field) => field.blur()' });
    return isGone(await this.options(isGone));
  }

  /** The labels of `textsAt`. @param {Match} field @param {boolean} takesMany */
  async shown(field, takesMany) {
    if (field.role === 'listbox') {
      const own = (await this.inside('[aria-selected=true]')).map(labelOf).map(bare);
      return { own, held: own, around: [] };
    }
    const { data } = await this.tools.browser_evaluate({ target: field.ref, function: textsAt });
    const [own, held, around] = [data.own, data.nearest, data.around].map((/** @type {string} */ text) =>
      text
        .replace(/[▾▼⌄×✕\u200b]/g, '')
        .split(takesMany ? /\n|, / : '\n')
        .map(bare)
        .filter(Boolean),
    );
    return { own, held, around };
  }
}

/** @param {{ target?: string, values: string[] }} args @param {Tools} tools */
export default async function run({ target = failure.target, values }, tools) {
  const list = new List(target, tools);
  await list.open();
  const field = await list.field();
  const takesMany = (await list.inside('[aria-multiselectable=true]')).length > 0;
  const before = await list.shown(field, takesMany);
  const chosen = (await list.inside('[aria-selected=true]')).map(labelOf);
  const offered = (await list.options()).map(labelOf).filter((label) => !chosen.includes(label));
  const has = (/** @type {string[]} */ labels, /** @type {string} */ label) => labels.map(bare).includes(bare(label));
  // In a list that takes many, a click toggles. Some leave what is chosen out of their options.
  const isKept = (/** @type {string} */ value) =>
    takesMany && (has(chosen, value) || (has(before.held, value) && !has(offered, value)));
  const added = [...new Set(values)].filter((value) => !isKept(value));
  const dropped = takesMany ? chosen.filter((label) => !has(values, label)) : [];
  let isClosed;
  try {
    if (values.length !== 1 && !takesMany) throw refusal('invalid', `The list takes one option, not ${values.length}.`);
    for (const [index, value] of [...dropped, ...added].entries()) {
      // The field is clicked again only when a choice has closed its list.
      if (index > 0 && (await list.options()).length === 0) await list.open();
      await tools.browser_click({ target: (await list.find(value, field)).ref });
    }
  } finally {
    isClosed = await list.close();
  }
  if (!isClosed) throw refusal('invalid', 'The list stays open, so its choice cannot be read back.');
  const { own, held } = await list.shown(field, takesMany);
  if (own.join() === list.searched && list.searched)
    throw refusal('invalid', `The field holds only the search text, "${list.searched}".`);
  // A label that stood beside the field all along is no sign of a choice.
  const old = added.find((value) => has(before.around, value) && !has(chosen, value) && own.join() !== bare(value));
  if (old) throw refusal('invalid', `"${old}" stood by the list before, so its choice cannot be read back.`);
  const wanted = new Set(
    values.flatMap((value) => (takesMany && field.role !== 'listbox' ? value.split(', ') : value)).map(bare),
  );
  if ([...wanted].every((label) => held.includes(label)) && (!takesMany || held.length === wanted.size))
    return `Chose ${values.join(', ')}.`;
  throw refusal('invalid', `The list shows "${held.join(', ')}", not "${values.join(', ')}".`);
}

/** @param {Step} step @param {Tools} tools */
export async function recover({ args }, tools) {
  const { target, value, values = [value] } = args.fields?.[0] ?? args;
  return run({ target, values }, tools);
}
