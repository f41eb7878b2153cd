/**
 * The part of the page's script that filters. The address is its only state, as in `#finding-ab12?text=open&hide=passed`:
 * the form and the links change the address, and the page is drawn from that.
 */
export const FILTER_SCRIPT = `
const form = byId('filters');
const boxes = all('[name=verdict]');
const FIELDS = ['text', 'use', 'severity'].flatMap((name) => form.elements[name] ?? []);

function address() {
  const [anchor, ...query] = location.hash.slice(1).split('?');
  return { anchor, chosen: new URLSearchParams(query.join('?')) };
}
const hashOf = (anchor, chosen) => '#' + anchor + (String(chosen) && '?' + chosen);

function fromForm() {
  const chosen = new URLSearchParams();
  for (const { name, value } of FIELDS) if (value) chosen.set(name, value);
  if (form.elements.public?.checked) chosen.set('public', '1');
  for (const { checked, value } of boxes) if (!checked) chosen.append('hide', value);
  return chosen;
}

function toForm(chosen) {
  for (const field of FIELDS) {
    const value = chosen.get(field.name) ?? '';
    if (field.value !== value) field.value = value;
    if (field.selectedIndex < 0) field.value = '';
  }
  if (form.elements.public) form.elements.public.checked = chosen.has('public');
  for (const box of boxes) box.checked = !chosen.getAll('hide').includes(box.value);
}

const visible = (items) => items.filter((item) => !item.hidden);
function share(items) {
  const count = visible(items).length;
  return (count === items.length ? '' : count + ' of ') + items.length;
}

function filter() {
  const chosen = fromForm();
  const words = (chosen.get('text') ?? '').toLowerCase().split(' ').filter(Boolean);
  const fits = ({ dataset }) =>
    ['use', 'severity', 'public'].every(
      (name) => !chosen.has(name) || dataset[name] === (name === 'public' ? 'true' : chosen.get(name)),
    ) && words.every((word) => dataset.words.includes(word));
  const isWanted = ({ dataset }) => !chosen.getAll('hide').includes(dataset.verdict);
  const findingsOf = ({ dataset }) => dataset.findings.split(' ').filter(Boolean).map(byId);

  const [findings, causes, entries] = ['.finding', '.cause', '.map a'].map((selector) => all(selector));
  for (const finding of findings) finding.hidden = !(fits(finding) && isWanted(finding));
  for (const entry of all('[data-findings]')) {
    const own = findingsOf(entry);
    entry.hidden = own.length > 0 ? visible(own).length === 0 : !(fits(entry) && isWanted(entry));
  }
  for (const cause of causes) {
    const own = all('.finding', cause);
    cause.hidden = visible(own).length === 0;
    cause.querySelector('.size').textContent = share(own) + (own.length === 1 ? ' finding' : ' findings');
  }
  for (const line of all('[data-cause]')) line.hidden = byId(line.dataset.cause).hidden;

  for (const [id, items] of Object.entries({ causes, findings, map: entries, entries })) {
    if (!byId(id)) continue;
    byId(id).querySelector('.count').textContent = share(items);
    for (const card of all('.card', byId(id))) card.hidden = visible(items).length === 0;
  }
  for (const box of boxes)
    box.parentElement.querySelector('.count').textContent = share(entries.filter((one) => one.dataset.verdict === box.value));
  const counts = (items) => visible(items).length + ' of ' + items.length;
  byId('shown').textContent = counts(entries) + ' entries, ' + counts(findings) + ' findings';
  const hidesFindings = findings.length > 0 && visible(findings).length === 0;
  byId('nothing').hidden = !hidesFindings && (visible(entries).length > 0 || entries.length === 0);
  byId('nothing').firstElementChild.textContent = hidesFindings
    ? 'No finding matches these filters, but the run has ' + findings.length + '.'
    : 'No entry matches these filters.';
  makeTabStop(visible(entries)[0]);
}

function draw() {
  const { anchor, chosen } = address();
  toForm(chosen);
  filter();
  const target = byId(anchor);
  if (!target) return;
  // A link may name a finding that its own filters hide.
  if (target.closest('[hidden]') && String(chosen)) {
    history.replaceState(null, '', '#' + anchor);
    return draw();
  }
  for (let part = target; part; part = part.parentElement) if (part.matches('details')) part.open = true;
  target.scrollIntoView();
  (target.matches('details') ? target.firstElementChild : target).focus({ preventScroll: true });
}

function go(hash) {
  if (hash !== location.hash) history.pushState(null, '', hash);
  draw();
}

let isTyping = false;
form.addEventListener('input', ({ target }) => {
  // A word is one step back, and not one for each letter.
  history[isTyping && target.name === 'text' ? 'replaceState' : 'pushState'](null, '', hashOf('', fromForm()));
  isTyping = target.name === 'text';
  filter();
});
form.addEventListener('submit', (event) => event.preventDefault());
// The browser drops the focus between the two.
for (const change of ['popstate', 'hashchange']) addEventListener(change, () => ((isTyping = false), draw()));
document.addEventListener('click', (event) => {
  const link = event.target.closest('a[href^="#"]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  isTyping = false;
  const own = link.dataset.findings?.split(' ').find((id) => id && !byId(id).hidden);
  go(link.id === 'unfilter' ? '#' : hashOf(own ?? link.getAttribute('href').slice(1), address().chosen));
});
draw();
`;
