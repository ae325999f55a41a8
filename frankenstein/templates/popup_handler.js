/** @import { Match, Step, Tools } from './failure.js' */
import { failure } from './failure.js';

export const description = `Closes what covers a target on ${failure.site}, by its reject or close button or by Escape. It leaves errors, decisions and filled forms alone, and does not press the target.`;

export const schema = {
  type: 'object',
  properties: { target: { type: 'string', description: 'What has to be uncovered', default: failure.target } },
};

export const recovers = { kinds: ['covered'], site: failure.site };

// Whole labels only: "Close account" and "Decline invitation" are no ways out.
const REJECTS =
  /^((reject|decline|deny|refuse)( all)?( optional| additional| non-?essential)?( cookies)?|(use )?(only )?(strictly )?(necessary|essential|required)( cookies)?( only)?|continue without (accepting|agreeing))$/i;
const PUTS_OFF = /^(no,? thank(s| you)|not now|(maybe |remind me )?later)$/i;
const CLOSES =
  /^(close|dismiss)( th(is|e))?( (cookie |consent )?(dialog|modal|banner|pop-?up|window|message|notice|notification|overlay|ad))?( \(esc\))?$/i;
const CROSS = /^[x×✕✖╳]?$/i;
/** Buttons that make a cover a decision. Those of the second kind are also found in cookie banners. */
const DECIDES = /^(approve|delete|discard|remove|pay|send|leave|stay|keep editing|retry)\b/i;
const CHOOSES = /^(cancel|confirm|save|apply|keep|reject|decline|deny|yes$|no$)/i;

// What a cover says.
const CONSENT =
  /\bcookies\b|\bcookie (policy|settings|preferences|notice|consent)|\bconsent\b.*\b(personal data|analytics|advertising)\b/i;
const NOTICE = /\buses? (\w+ )?cookies\b/i;
const ERROR =
  /\b(error|failed|failure|exception|could ?n.?t|unable to|went wrong|oops|try again|invalid|denied|forbidden|timed out|expired|unavailable|not (be )?(saved|sent|found))\b/i;
const WARNING = /\b(are you sure|unsaved|without saving|will be lost|can ?n?.t|problem|sorry|warning|approval)\b/i;

const CONTROLS = ':is(button,a,[role=button],[type=button],[type=submit],[onclick],[class*=close i]):visible';
const ROWS = ':is(li,tr,[role=row],[role=listitem],.row,.item,[class$=-row],[class$=-item],.chip,.tag)';
const SENDS =
  ':is(form:not([method=dialog]) :is(button:not([type=button]),[type=submit]),a[href]:not([href^="#"],[href^=javascript]))';
const ALERTS = ':is([role=alertdialog],[role=alert]:not(:empty),.error,.alert-danger):visible';
const DIALOGS = ':is(dialog,[role=dialog],[role=alertdialog]):visible';
const MOST_COVERS = 6;
/** How long a cover may take to go. */
const FADE_MS = 1000;

/** All that a control is called: a × whose title is "Remove" is no way out. @param {Match} control */
const labels = ({ name, text, attributes }) =>
  [name, text, attributes.title ?? ''].map((label) => label.replace(/[.!]$/, '')).filter((label) => !CROSS.test(label));
/** @param {RegExp[]} patterns */
const called =
  (...patterns) =>
  (/** @type {Match} */ control) =>
    labels(control).length > 0 && labels(control).every((label) => patterns.some((each) => each.test(label)));

/**
 * A cover's title, why it has to stay if it does, and the buttons that would put it away, the best first.
 * @param {string} ref @param {Tools} tools
 */
async function read(ref, tools) {
  const all = async (/** @type {string} */ target) => (await tools.browser_elements({ target })).data;
  const scopes = [ref];
  for (const scope of scopes) scopes.push(...(await all(`${scope} >> iframe:visible`)).map((frame) => frame.ref));
  const list = async (/** @type {string} */ selector) => {
    const found = [];
    for (const scope of scopes) found.push(...(await all(`${scope} >> ${selector}`)));
    return found;
  };
  const [cover] = await all(ref);
  const says = async (/** @type {RegExp} */ words) =>
    words.test(cover.text) || (await list(`text=${words}`)).some((each) => each.visible);
  const [heading] = [...(await list(':is(h1,h2,h3,[role=heading]):visible')), ...(await list('body'))];
  const title = (cover.name || heading?.text || cover.text).slice(0, 80);

  const controls = (await list(CONTROLS)).filter((each) => each.visible);
  const offers = (/** @type {RegExp} */ label) => controls.some((each) => label.test(each.name || each.text));
  const rejects = controls.filter(called(REJECTS));
  const isBanner = await says(rejects.length > 0 ? CONSENT : NOTICE);
  const isAlert = cover.role.startsWith('alert') || (await list(ALERTS)).length > 0;
  const asks = offers(CHOOSES) || (await says(WARNING)) || ((await says(/\?/)) && !offers(PUTS_OFF));
  const typed = await list(':is(input:not([type=checkbox],[type=radio]),textarea,[contenteditable])');
  const isFilled = typed.some((each) => each.value) || (!isBanner && (await list(':checked')).length > 0);
  const stays =
    (((await says(ERROR)) || (isAlert && !isBanner)) && 'may report an error') ||
    ((offers(DECIDES) || (asks && !isBanner)) && 'asks for a decision') ||
    (isFilled && 'holds a field with a value');

  // "Close" in a row, or one that goes to the server, closes something other than the cover.
  const unsafe = [...(await list(`${ROWS} >> ${CONTROLS}`)), ...(await list(SENDS))].map((each) => each.ref);
  const safe = controls.filter((each) => !unsafe.includes(each.ref));
  const own = (await list('xpath=./*')).map((each) => each.ref);
  const crosses = safe.filter(
    (each) =>
      labels(each).length === 0 && (/close/i.test(each.attributes.class) || (each.text && own.includes(each.ref))),
  );
  const ways = [
    ...(isBanner ? rejects : []),
    ...safe.filter(called(CLOSES, PUTS_OFF)),
    ...(crosses.length === 1 ? crosses : []),
  ];
  // Escape goes to the whole page, where it could close another dialog or empty the field that has the focus.
  const others = [...(await all(DIALOGS)), ...(await all(':focus')).filter((each) => each.value)];
  const mayEscape = title !== '' && others.every((each) => each.ref === cover.ref);
  return { title: JSON.stringify(title), stays, ways: ways.filter((each) => !each.disabled), mayEscape };
}

/**
 * @param {{ target?: string, fills?: boolean }} aim
 * @param {Tools} tools
 * @param {Map<string, string>} tried what was done, by the ref that it was done to
 */
async function uncover(aim, tools, tried = new Map()) {
  for (let timeoutMs = 100; ; timeoutMs = FADE_MS) {
    const error = await tools.browser_ready(aim, { timeoutMs }).then(
      () => null,
      (thrown) => thrown,
    );
    // A target that is only slow is the step's to wait for.
    if (!error || error.kind === 'timeout') return [...tried.values()].join('\n') || 'Nothing covers it.';
    const cover = error.kind === 'covered' && error.details?.cover;
    if (!cover || tried.size >= MOST_COVERS) throw error;
    const { title, stays, ways, mayEscape } = await read(cover, tools);
    const way = ways.find((each) => !tried.has(each.ref));
    if (stays || !(way || (mayEscape && !tried.has(cover)))) {
      const why = stays || 'has no reject or close button that safely puts it away';
      error.message = [`The cover ${title} ${why}, so it is left to you.`, ...tried.values()].join('\n');
      throw error;
    }
    tried.set(
      way?.ref ?? cover,
      `Pressed ${way ? JSON.stringify(way.name || way.text || '×') : 'Escape'} on ${title}.`,
    );
    if (way) await uncover({ target: way.ref }, tools, tried);
    await (way ? tools.browser_click({ target: way.ref }) : tools.browser_press_key({ key: 'Escape' }));
  }
}

/** @param {{ target?: string }} args @param {Tools} tools */
export default async function run({ target = failure.target }, tools) {
  return uncover({ target }, tools);
}

/** @param {Step} step @param {Tools} tools */
export async function recover({ tool, args }, tools) {
  const target = args.target ?? args.startTarget ?? args.fields?.[0].target;
  return uncover({ target, fills: /type|select|fill/.test(tool) }, tools);
}
