// What a page offers, for the mapper. The host sends this on demand, and `calls.js` lends it the shared modules.

const MAX_FORMS = 30;
const MAX_FIELDS = 200;
const MAX_OPTIONS = 50;
const NAME_LENGTH = 100;
const PRESSED_ROLES = new Set(['button', 'link', 'tab', 'menuitem', 'treeitem']);
/** Attributes by which libraries make a link write. */
const WRITING = ['method', 'turbo-method', 'confirm', 'turbo-confirm']
  .map((name) => `[data-${name}]:not([data-${name}=get i])`)
  .concat(['post', 'put', 'patch', 'delete', 'confirm'].map((name) => `[hx-${name}],[data-hx-${name}]`))
  .concat('[onclick*=confirm]', '[class*=danger i]')
  .join();
/** Classes that tell what an icon does. */
const HARMFUL = ['delete', 'remove', 'trash', 'logout', 'log-out', 'sign-out']
  .map((word) => `[class*=${word} i]`)
  .concat('.fa-times,.fa-xmark,.fa-power-off,.bi-x,.bi-x-lg,.bi-power')
  .join();

/** Whether a handler of its own asks before it acts. @param {Element} element */
function asksFirst(element) {
  const added = /** @type {any} */ (window).__barrhawkClickListeners?.get(element) ?? [];
  const handlers = [/** @type {HTMLElement} */ (element).onclick, ...added];
  return handlers.some((handler) => typeof handler === 'function' && /confirm\w*\s*\(/i.test(`${handler}`));
}

/** What its icons are called: `delete.png`, `icon-trash`, or a title. @param {Element} element */
function iconsOf(element) {
  return [element, ...element.querySelectorAll('img,use,svg,i,span')].flatMap((icon) => {
    const keys = icon.matches('use') ? ['href', 'xlink:href'] : icon.matches('img') ? ['src'] : [];
    const sources = keys.map((key) => icon.getAttribute(key) ?? '').filter((source) => !source.startsWith('data:'));
    const files = sources.map((source) => source.split('/').at(-1));
    return [...files, icon.getAttribute('data-icon'), icon.getAttribute('title')];
  });
}

/** What may say what it does, besides its name. @param {Element} element @param {boolean} isLink @param {boolean} isRow */
function hintsOf(element, isLink, isRow) {
  // A link's `onclick` is mostly analytics, which "send".
  const keys = ['id', 'title', 'data-action', 'data-testid', ...(isLink ? [] : ['onclick'])];
  return [...keys.map((key) => element.getAttribute(key)), ...(isRow ? [] : iconsOf(element))].join(' ');
}

/** @param {typeof import('./calls.js').LENT} lent */
export function surveyor(lent) {
  const { formOf, isField, isOffered, isSubmitButton, isVisible, nameOf, queryAll, roleOf } = lent;
  /** What the last survey listed. @type {Element[]} */
  let listed = [];

  /** @param {string} text */
  const brief = (text) => lent.collapse(text).slice(0, NAME_LENGTH).toWellFormed();
  /** @param {Element} element */
  const selectorOf = (element) => lent.lastingSelector(element).selector.toWellFormed();
  /** @param {Element} element */
  const wordsOf = (element) => brief(nameOf(element) || (element.textContent ?? ''));

  /** Where it leads without a script, if anywhere. @param {Element} element */
  function destinationOf(element) {
    const written = element.getAttribute(element.matches('iframe,frame') ? 'src' : 'href')?.trim();
    if (!written || (written.startsWith('#') && !/^#!?\//.test(written))) return undefined;
    const url = URL.parse(written, document.baseURI);
    return url && url.protocol !== 'javascript:' ? url.href : undefined;
  }

  /** @param {Element} element @param {Element[]} group the radios that it stands for */
  function describeField(element, group) {
    const input = /** @type {HTMLInputElement} */ (element);
    const frame = group.length > 0 && element.closest('fieldset,[role=radiogroup]');
    const label = group.length > 0 ? (frame ? nameOf(frame) : '') : nameOf(element);
    const options =
      element instanceof HTMLSelectElement ? [...element.options].map((each) => each.label) : group.map(nameOf);
    return {
      label: brief(label.replace(/[\s:*]+$/, '')),
      name: element.getAttribute('name') ?? '',
      type: lent.isPassword(element)
        ? 'password'
        : element.matches('input,select,textarea')
          ? input.type
          : roleOf(element),
      required: input.required === true || element.getAttribute('aria-required') === 'true',
      max_length: input.maxLength > 0 ? input.maxLength : undefined,
      options: options.slice(0, MAX_OPTIONS).map(brief),
      more_options: options.length > MAX_OPTIONS,
      selector: selectorOf(element),
    };
  }

  /** The method and URL in a form's markup. @param {Element} form @param {Element} [button] */
  function requestOf(form, button) {
    const written = (/** @type {string} */ name) => button?.getAttribute(`form${name}`) ?? form.getAttribute(name);
    const scripted = ['post', 'put', 'patch', 'delete'].find((method) => form.hasAttribute(`hx-${method}`));
    const method = (scripted ?? written('method') ?? (written('action') ? 'get' : 'dialog')).toUpperCase();
    const action = scripted ? form.getAttribute(`hx-${scripted}`) : written('action');
    const url = action ? URL.parse(action, document.baseURI)?.href : location.href;
    return method !== 'DIALOG' && url?.startsWith('http') ? [method, url] : undefined;
  }

  /** @param {Element | null} form @param {Element[]} controls @param {Element[]} merged those that they stand for */
  function describeForm(form, controls, merged) {
    const calledBy = (/** @type {Element} */ control) => wordsOf(control) || control.getAttribute('name');
    const repeated = new Set(merged.map(calledBy));
    const fields = [];
    const grouped = new Set();
    for (const field of controls.filter(isField)) {
      if (grouped.has(field) || fields.length === MAX_FIELDS) continue;
      const group = roleOf(field) === 'radio' ? lent.radioGroupOf(field) : [];
      for (const radio of group) grouped.add(radio);
      fields.push({ ...describeField(field, group), repeats: repeated.has(calledBy(field)) });
    }
    const buttons = controls.filter((control) => !isField(control)).slice(0, MAX_FORMS);
    return {
      selector: form ? selectorOf(form) : undefined,
      request: form ? requestOf(form) : undefined,
      fields,
      buttons: buttons.map((button) => ({
        name: wordsOf(button),
        selector: selectorOf(button),
        repeats: repeated.has(calledBy(button)),
        request: form && isSubmitButton(button) ? requestOf(form, button) : undefined,
      })),
    };
  }

  /** The controls that a person can use, by form, with one form for all that a list repeats. */
  function formsOnPage() {
    /** @type {Map<Element | null, Element[]>} */
    const forms = new Map();
    for (const control of queryAll(document, lent.CONTROLS)) {
      const form = formOf(control);
      const belongs = isField(control) || (form && isSubmitButton(control));
      if (!belongs || !(isOffered(control) || control.matches('[type=file]'))) continue;
      if (!forms.get(form)?.push(control)) forms.set(form, [control]);
    }
    const nameIn = (/** @type {Element} */ control) => control.getAttribute('name') ?? wordsOf(control);
    const kindOf = (/** @type {Element} */ control) => `${control.getAttribute('type')} ${nameIn(control)}`;
    const distinct = new Map();
    for (const [form, all] of forms) {
      // A list has a checkbox for each row.
      const byKind = Map.groupBy(all, (control) => kindOf(control).replace(/\d+/g, '*'));
      const controls = all.filter((control) => {
        const alike = byKind.get(kindOf(control).replace(/\d+/g, '*')) ?? [];
        return alike.length <= 10 || alike[0] === control;
      });
      const key = `${form?.getAttribute('action')} ${[...byKind.keys()]}`.replace(/\d+/g, '*');
      if (!distinct.has(key)) distinct.set(key, { key, form, controls, merged: [] });
      const first = distinct.get(key);
      for (const control of all) if (!first.controls.includes(control)) first.merged.push(control);
    }
    return [...distinct.values()];
  }

  /** Whether a click on it is a script's to answer. @param {Element} element */
  function isPressed(element) {
    if (element.matches('input:not([type=button]),select,textarea,label,option,form,[type=reset]')) return false;
    if (isField(element) || (formOf(element) && isSubmitButton(element))) return false;
    if (element.matches('a[href],summary') || PRESSED_ROLES.has(roleOf(element))) return isVisible(element);
    return (
      lent.invitesPointer(element, getComputedStyle(element)) &&
      isVisible(element) &&
      !element.parentElement?.closest('a[href],button,label') &&
      // A container's listener stands for those of the controls in it.
      (element.matches('tr,li') || !element.querySelector(lent.CONTROLS))
    );
  }

  return {
    /** @param {string[]} knownForms the keys of forms that need no second description */
    survey(knownForms) {
      listed = [];
      const [links, buttons] = [/** @type {object[]} */ ([]), /** @type {object[]} */ ([])];
      for (const element of queryAll(document, ':not(html,body,head,head *,svg *)')) {
        const url = element.matches('a,area,iframe,frame') ? destinationOf(element) : undefined;
        if (!url && !isPressed(element)) continue;
        const row = url ? null : element.closest('tbody tr');
        const isRow = !url && element.matches('tr,li:not(nav *)');
        (url ? links : buttons).push({
          index: listed.push(element) - 1,
          name: wordsOf(element),
          url,
          hints: hintsOf(element, url !== undefined, isRow),
          isRow: isRow || (row !== null && element.matches('td')),
          isShown: isVisible(element) && !element.matches('iframe,frame'),
          writes:
            element.matches(`${WRITING},${HARMFUL}`) ||
            asksFirst(element) ||
            (!isRow && element.querySelector(HARMFUL) !== null),
          isFile: element.hasAttribute('download'),
        });
      }
      const forms = formsOnPage().filter(({ key }) => !knownForms.includes(key));
      const heading = queryAll(document, 'h1,h2').filter(isVisible);
      const main = heading.find((each) => each.localName === 'h1' && !each.closest('header')) ?? heading[0];
      return {
        url: location.href,
        title: brief(document.title),
        heading: main ? wordsOf(main) : '',
        isPage: /html/.test(document.contentType),
        links,
        buttons,
        forms: forms
          .slice(0, MAX_FORMS)
          .map(({ key, form, controls, merged }) => ({ key, ...describeForm(form, controls, merged) })),
        hasMoreForms: forms.length > MAX_FORMS,
      };
    },

    /** These take long on a long page, so the host asks only for those that it keeps. @param {number[]} indexes */
    selectors: (indexes) => indexes.map((index) => selectorOf(listed[index])),

    /** @param {number} ref */
    press(ref) {
      const element = lent.elementOfRef(ref);
      const options = { bubbles: true, cancelable: true, composed: true, view: window, pointerType: 'mouse' };
      for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'])
        element.dispatchEvent(new PointerEvent(type, options));
    },

    takeHeld: () => /** @type {any} */ (window).__barrhawkHeld?.splice(0) ?? [],
  };
}
