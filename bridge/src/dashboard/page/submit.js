// The box that runs an intent or a mission.

import { byId, problem, show } from './dom.js';
import { control, reason } from './link.js';

/** @param {(text: string) => void} tell */
export function startSubmitBox(tell) {
  const form = /** @type {HTMLFormElement} */ (document.getElementById('submit'));
  const isMission = () => new FormData(form).get('kind') === 'mission';
  form.addEventListener('change', () => {
    byId('intent').hidden = byId('url').hidden = isMission();
    byId('mission').hidden = !isMission();
  });
  form.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    const [mission, intent, url] = ['mission', 'intent', 'url'].map((id) => byId(id).value.trim());
    show('refusal');
    try {
      const { planId } = await control('plan:submit', isMission() ? { mission } : { intent, url: url || undefined });
      tell(`Started ${planId}.`);
    } catch (error) {
      show('refusal', problem(reason(error)));
    }
  });
}
