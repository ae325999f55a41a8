/** @import { Step, Tools } from './failure.js' */
import { failure } from './failure.js';

export const description = `Gives files to a hidden file input, an upload button or a drop zone on ${failure.site}. Refuses when several could be meant.`;

export const schema = {
  type: 'object',
  properties: {
    target: {
      type: 'string',
      description: "The input, button or zone. With none, the page's only one",
      default: failure.target,
    },
    paths: { type: 'array', items: { type: 'string' }, description: 'Files in the project' },
  },
  required: ['paths'],
};

export const recovers = {
  kinds: ['no_file_chooser'],
  site: failure.site,
  tools: ['browser_file_upload', 'browser_set_files', 'browser_drop', 'browser_fill_form', 'browser_type'],
  replacesStep: true,
};

const ZONE = ':is([class*=dropzone i],[class*=drop-zone i],[id*=dropzone i],[id*=drop-zone i],[ondrop])';
/** Dropzone keeps each zone's input at the end of the page. */
const INPUT = 'input[type=file]:not(.dz-hidden-input,:disabled)';
// Whole labels only: "Add to cart" and "Select plan" open no chooser.
const OPENS_CHOOSER =
  /^\W*(upload|attach|browse|(upload|attach|browse|choose|select|add)( (an?|your|new|another))? (file|photo|image|picture|video|document|attachment|cv|resume)s?)\W*$/i;
/** All that may stand with the name of a file that was taken. */
const TAKEN = /^([^a-z]|\b(files?|uploaded|selected|attached|added|remove|bytes)\b|[kmg]?i?b\b)*$/i;
const REFUSED = /\b(not|can.t|couldn.t|error|failed|invalid|unsupported|rejected|too (big|large|many)|exceeds)\b/i;
const IS_PUT_AWAY = '(input) => input.parentElement?.checkVisibility() === false';
/** How long a zone may take to show what was dropped. */
const SHOW_MS = 3000;

/** @param {string} kind @param {string} message */
const refusal = (kind, message) => Object.assign(new Error(message), { kind });

/** The one match, if there is any. @param {string} target @param {Tools} tools */
async function only(target, tools) {
  const { data, text } = await tools.browser_elements({ target });
  if (data.length > 1) throw refusal('ambiguous', `Several places take files. Give one as the target. ${text}`);
  return data.at(0);
}

/**
 * A page may swallow or refuse a drop, so each file has to show, by name or as a picture, with no new complaint.
 * @param {string} zone @param {string[]} paths @param {Tools} tools
 */
async function drop(zone, paths, tools) {
  const texts = async (/** @type {string} */ selector) =>
    (await tools.browser_elements({ target: `${zone} >> xpath=.. >> ${selector}` })).data
      .filter((each) => each.visible)
      .map((each) => each.text);
  const signs = async () => {
    const complaints = [...(await texts(`text=${REFUSED}`)), ...(await texts('.dz-error'))];
    const counts = [complaints.length, (await texts('img:is([src^="blob:"],[src^="data:"])')).length];
    for (const name of paths.map((path) => path.split('/').at(-1) ?? path)) {
      const mentions = await texts(`*:has-text(${JSON.stringify(name)})`);
      counts.push(mentions.filter((text) => text.includes(name) && TAKEN.test(text.replace(name, ' '))).length);
    }
    return counts;
  };
  const before = await signs();
  const dropped = await tools.browser_drop({ target: zone, paths });
  for (const until = Date.now() + SHOW_MS; Date.now() < until; await tools.browser_wait_for({ time: 0.05 })) {
    const [complaints, pictures, ...names] = (await signs()).map((now, index) => now - before[index]);
    if (complaints > 0) break;
    if (pictures >= paths.length || names.every((more) => more > 0)) return dropped;
  }
  throw refusal('invalid', `The zone does not show that it took ${paths.join(', ')}. ${dropped.text}`);
}

/** @param {string | undefined} target @param {string[]} paths @param {Tools} tools */
async function upload(target, paths, tools) {
  if (!paths?.length) throw refusal('invalid', 'There is no file to give.');
  const place = await only(target ?? `${ZONE}:not(${ZONE} *):visible, ${INPUT}:not(${ZONE} *)`, tools);
  if (!place) throw refusal('no_file_chooser', `Found no ${target ?? 'file input or drop zone'}.`);
  const isInput = place.attributes.type === 'file' || 'for' in place.attributes;
  const input = isInput ? place : await only(`${place.ref} >> ${INPUT}`, tools);
  // An input may be hidden, but one in a hidden part of the page is not on offer.
  if (
    input &&
    !(isInput && target) &&
    (await tools.browser_evaluate({ target: input.ref, function: IS_PUT_AWAY })).data
  )
    throw refusal('no_file_chooser', `The only file input, ${input.ref}, is in a hidden part of the page.`);
  if (input) return tools.browser_set_files({ target: input.ref, paths });
  if (!['button', 'link'].includes(place.role) || /drop/i.test(place.text)) return drop(place.ref, paths, tools);
  const sends = await tools.browser_evaluate({
    target: place.ref,
    function: "(button) => button.type === 'submit' && !!button.form",
  });
  if (sends.data || /^(?!#|javascript:)./.test(place.attributes.href ?? '') || !OPENS_CHOOSER.test(place.name))
    throw refusal('no_file_chooser', `"${place.name}" is no button for choosing files.`);
  await tools.browser_click({ target: place.ref });
  return tools.browser_file_upload({ paths });
}

/** @param {{ target?: string, paths: string[] }} args @param {Tools} tools */
export default async function run({ target = failure.target, paths }, tools) {
  return upload(target, paths, tools);
}

/** @param {Step} step @param {Tools} tools */
export async function recover({ tool, args }, tools) {
  const { target, value, text = value, paths = [text] } = args.fields?.[0] ?? args;
  if (args.submit)
    throw refusal('invalid', 'A file that is given sends no form. Leave submit out, and click the button.');
  // After a press that opened no chooser, the fault is the app's, and the page's only input may be for something else.
  if (!target && (await tools.browser_elements({ target: ':is(:hover,:focus)' })).data.length > 0)
    throw refusal('no_file_chooser', 'What was pressed opened no chooser. Name the input or zone that is meant.');
  return upload(target, tool === 'browser_file_upload' ? args.paths : paths, tools);
}
