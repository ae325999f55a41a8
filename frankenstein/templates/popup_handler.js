/** @import { Match, Step, Tools } from './failure.js' */
import { failure } from './failure.js';

export const description = `Closes what covers a target on ${failure.site}, by its reject or close button or by Escape. It never accepts or confirms, and does not press the target.`;

export const schema = {
  type: 'object',
  properties: { target: { type: 'string', description: 'What has to be uncovered', default: failure.target } },
};

export const recovers = { kinds: ['covered'], site: failure.site };

// Whole labels only: "Close account" and "Decline invitation" are no ways out.
const REJECTS =
  /^((reject|decline|deny|refuse)( all)?( optional| additional| non-?essential)?( cookies)?|(use )?(only )?(strictly )?(necessary|essential|required)( cookies)?( only)?|continue without (accepting|agreeing))$/i;
const CLOSES =
  /^((close|dismiss)( th(is|e))?( (cookie |consent )?(dialog|modal|banner|pop-?up|window|message|notice|notification|overlay|ad))?|no,? thank(s| you)|not now|(maybe |remind me )?later)$/i;
const CROSS = /^[x×✕✖╳]?$/i;
const COMMITS = /\b(accept|agree|allow|confirm|ok|okay|yes|got it|delete|remove)\b/i;
const CONSENT = /cookie|consent|privacy|tracking|gdpr/i;
const CONTROLS = ':is(button,a,[role=button],[type=button],[type=submit],[onclick],[class*=close i]):visible';
const MOST_COVERS = 6;
/** How long a cover may take to go. */
const FADE_MS = 1000;

/** The buttons that would put a cover away, the best first. @param {string} scope @param {Tools} tools */
async function waysOut(scope, tools) {
  const list = async (/** @type {string} */ selector) =>
    (await tools.browser_elements({ target: `${scope} >> ${selector}` })).data;
  const label = (/** @type {Match} */ { name, text }) => (name || text).replace(/[.!]$/, '');
  const controls = (await list(CONTROLS)).filter(
    (each) => each.visible && !each.disabled && !COMMITS.test(`${each.name} ${each.text}`),
  );
  // A bare "Reject" that is not about consent decides something, such as a request for approval.
  const isConsent = (await list(`text=${CONSENT}`)).length > 0;
  const rejects = controls.filter((each) => REJECTS.test(label(each)) && (isConsent || /all$/i.test(label(each))));
  const crosses = controls.filter(
    (each) => CROSS.test(label(each)) && (label(each) || /close/i.test(each.attributes.class)),
  );
  const ways = [
    ...rejects,
    ...controls.filter((each) => CLOSES.test(label(each))),
    ...(crosses.length === 1 ? crosses : []),
  ];
  for (const frame of await list('iframe:visible')) ways.push(...(await waysOut(frame.ref, tools)));
  return ways;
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
    const way = (await waysOut(cover, tools)).find((each) => !tried.has(each.ref));
    if (way) {
      tried.set(way.ref, `Pressed ${JSON.stringify(way.name || way.text)}.`);
      await uncover({ target: way.ref }, tools, tried);
      await tools.browser_click({ target: way.ref });
    } else if (!tried.has(cover)) {
      tried.set(cover, 'Pressed Escape.');
      await tools.browser_press_key({ key: 'Escape' });
    } else {
      error.message += '\nNo reject or close button puts it away, nor does Escape. Accepting is left to you.';
      throw error;
    }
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
