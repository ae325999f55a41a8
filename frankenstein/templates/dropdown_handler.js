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

/** Runs in the page: the text of a field, or else of the nearest box around it that has any. @param {any} box */
function shownText(box) {
  for (let depth = 0; depth < 3 && !(box.value || box.innerText)?.trim(); depth++) {
    // What another list shows is not this one's choice.
    if (box.parentElement?.querySelectorAll('select,[role=combobox]').length <= 1) box = box.parentElement;
  }
  return String(box.value || box.innerText);
}

class List {
  /** @param {string | undefined} target @param {Tools} tools */
  constructor(target, tools) {
    this.tools = tools;
    this.refs = { field: target ?? '', page: '' };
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
    if (this.refs.page && (await this.options()).length > 0) return;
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
    if (named(options).length === 0 && search) {
      await this.tools.browser_type({ target: search.ref, text: value });
      options = await this.options((found) => named(found).length > 0);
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

  /** The labels that are chosen. @param {Match} field @param {boolean} takesMany */
  async held(field, takesMany) {
    if (field.role === 'listbox') return (await this.inside('[aria-selected=true]')).map(labelOf).map(bare);
    const { data } = await this.tools.browser_evaluate({ target: field.ref, function: shownText });
    return String(data)
      .replace(/[▾▼⌄×✕\u200b]/g, '')
      .split(takesMany ? /\n|, / : '\n')
      .map(bare)
      .filter(Boolean);
  }
}

/** @param {{ target?: string, values: string[] }} args @param {Tools} tools */
export default async function run({ target = failure.target, values }, tools) {
  const list = new List(target, tools);
  await list.open();
  const field = await list.field();
  const takesMany = (await list.inside('[aria-multiselectable=true]')).length > 0;
  let isClosed;
  try {
    if (values.length !== 1 && !takesMany) throw refusal('invalid', `The list takes one option, not ${values.length}.`);
    // In a list that takes many, a click toggles. Some leave what is chosen out of their options.
    const chosen = takesMany ? (await list.inside('[aria-selected=true]')).map(labelOf) : [];
    const held = takesMany ? [...chosen.map(bare), ...(await list.held(field, true))] : [];
    const unwanted = chosen.filter((label) => !values.map(bare).includes(bare(label)));
    for (const value of [...unwanted, ...values.filter((each) => !held.includes(bare(each)))]) {
      await list.open();
      await tools.browser_click({ target: (await list.find(value, field)).ref });
    }
  } finally {
    isClosed = await list.close();
  }
  if (!isClosed) throw refusal('invalid', 'The list stays open, so its choice cannot be read back.');
  const held = await list.held(field, takesMany);
  const wanted = values
    .flatMap((value) => (takesMany && field.role !== 'listbox' ? value.split(', ') : value))
    .map(bare);
  if (wanted.every((label) => held.includes(label)) && (!takesMany || held.length === wanted.length))
    return `Chose ${values.join(', ')}.`;
  throw refusal('invalid', `The list shows "${held.join(', ')}", not "${values.join(', ')}".`);
}

/** @param {Step} step @param {Tools} tools */
export async function recover({ args }, tools) {
  const { target, value, values = [value] } = args.fields?.[0] ?? args;
  return run({ target, values }, tools);
}
