import { run } from 'vanilla-cookieconsent';

const consentModal = { title: 'We use cookies', acceptAllBtn: 'Accept all', acceptNecessaryBtn: 'Reject all' };

run({
  disablePageInteraction: true,
  hideFromBots: false,
  categories: { necessary: { enabled: true, readOnly: true }, analytics: {} },
  language: { default: 'en', translations: { en: { consentModal } } },
  onFirstConsent: ({ cookie }) => window.saw(`consent to ${cookie.categories}`),
});
