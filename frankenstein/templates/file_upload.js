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
const OPENS_CHOOSER = /upload|attach|browse|choose|select|add/i;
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

/** A page may swallow a drop and do nothing, so each file has to show, by name or as a picture. @param {string} zone @param {string[]} paths @param {Tools} tools */
async function drop(zone, paths, tools) {
  const count = async (/** @type {string} */ selector) =>
    (await tools.browser_elements({ target: `${zone} >> xpath=.. >> ${selector}` })).data.length;
  const signs = async () => {
    const counts = [await count('img:visible')];
    for (const path of paths) counts.push(await count(`*:has-text(${JSON.stringify(path.split('/').at(-1))})`));
    return counts;
  };
  const before = await signs();
  const dropped = await tools.browser_drop({ target: zone, paths });
  for (const until = Date.now() + SHOW_MS; Date.now() < until; await tools.browser_wait_for({ time: 0.05 })) {
    const [pictures, ...names] = (await signs()).map((now, index) => now - before[index]);
    if (pictures >= paths.length || names.every((more) => more > 0)) return dropped;
  }
  throw refusal('invalid', `The zone does not show ${paths.join(', ')} after the drop.`);
}

/** @param {string | undefined} target @param {string[]} paths @param {Tools} tools */
async function upload(target, paths, tools) {
  if (!paths?.length) throw refusal('invalid', 'There is no file to give.');
  const place = await only(target ?? `${ZONE}:not(${ZONE} *):visible, ${INPUT}:not(${ZONE} *)`, tools);
  if (!place) throw refusal('no_file_chooser', `Found no ${target ?? 'file input or drop zone'}.`);
  const isInput = place.attributes.type === 'file' || 'for' in place.attributes;
  const input = isInput ? place : await only(`${place.ref} >> ${INPUT}`, tools);
  if (input) return tools.browser_set_files({ target: input.ref, paths });
  if (!['button', 'link'].includes(place.role) || /drop/i.test(place.text)) return drop(place.ref, paths, tools);
  const sends = await tools.browser_evaluate({
    target: place.ref,
    function: "(button) => button.type === 'submit' && !!button.form",
  });
  if (sends.data || !OPENS_CHOOSER.test(place.name))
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
  return upload(target, tool === 'browser_file_upload' ? args.paths : paths, tools);
}
