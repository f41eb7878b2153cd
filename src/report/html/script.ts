/** Runs in the page, which can be read without it. It is a constant: no data of a report reaches it as code. */
export const SCRIPT = `
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const form = byId('filters');
for (const control of all('.scripted')) control.hidden = false;

const tiles = () => all('.map a:not([hidden])');
function makeTabStop(tile) {
  for (const other of all('.map a')) other.tabIndex = other === tile ? 0 : -1;
}

function filter() {
  const chosen = new FormData(form);
  const words = chosen.get('text').toLowerCase().split(' ').filter(Boolean);
  const severity = chosen.get('severity');
  for (const item of all('[data-verdict]')) {
    const facts = item.dataset;
    item.hidden = !(
      chosen.getAll('verdict').includes(facts.verdict) &&
      (!severity || facts.severities.split(' ').includes(severity)) &&
      (!chosen.has('public') || facts.public === 'true') &&
      words.every((word) => facts.words.includes(word))
    );
  }
  for (const cause of all('.cause')) cause.hidden = !cause.querySelector('.finding:not([hidden])');
  const share = (selector) => all(selector + ':not([hidden])').length + ' of ' + all(selector).length;
  byId('shown').textContent = share('.map a') + ' entries, ' + share('.finding') + ' findings';
  makeTabStop(tiles()[0]);
}
form.addEventListener('input', filter);
form.addEventListener('submit', (event) => event.preventDefault());
filter();

function reveal(id) {
  const target = byId(id);
  if (!target) return;
  if (target.closest('[hidden]')) {
    form.reset();
    filter();
  }
  for (let part = target; part; part = part.parentElement) if (part.matches('details')) part.open = true;
  target.scrollIntoView();
  (target.matches('details') ? target.firstElementChild : target).focus({ preventScroll: true });
}
reveal(location.hash.slice(1));
addEventListener('hashchange', () => reveal(location.hash.slice(1)));

async function copy(button) {
  const text = JSON.parse(button.dataset.copy);
  let copied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // Pages served over plain HTTP have no clipboard API.
    const supply = (event) => {
      event.clipboardData.setData('text/plain', text);
      event.preventDefault();
    };
    document.addEventListener('copy', supply);
    copied = document.execCommand('copy');
    document.removeEventListener('copy', supply);
  }
  button.dataset.label ??= button.textContent;
  button.textContent = copied ? 'Copied' : 'The browser refused';
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

document.addEventListener('click', (event) => {
  const { target } = event;
  if (target.matches('[data-copy]')) copy(target);
  // No hashchange comes for the link that was followed last.
  if (target.closest('a')?.getAttribute('href') === location.hash) {
    event.preventDefault();
    reveal(location.hash.slice(1));
  }
});

byId('theme').addEventListener('click', () => {
  const root = document.documentElement;
  root.dataset.theme = getComputedStyle(root).colorScheme === 'dark' ? 'light' : 'dark';
});

function tileInNextRow(from, candidates) {
  const inRow = (tile, other) => tile.offsetTop === other.offsetTop;
  const first = candidates.find((tile) => !inRow(tile, from));
  const distance = (tile) => Math.abs(tile.offsetLeft - from.offsetLeft);
  return first && candidates.filter((tile) => inRow(tile, first)).sort((a, b) => distance(a) - distance(b))[0];
}

document.addEventListener('keydown', (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  let next;
  if (key === '/' && target !== form.elements.text) next = form.elements.text;
  else if (target.matches('.map a')) {
    const shown = tiles();
    const before = shown.slice(0, shown.indexOf(target)).reverse();
    const after = shown.slice(before.length + 1);
    next = {
      ArrowLeft: before[0],
      ArrowRight: after[0],
      ArrowUp: tileInNextRow(target, before),
      ArrowDown: tileInNextRow(target, after),
      Home: shown[0],
      End: shown.at(-1),
    }[key];
    if (next) makeTabStop(next);
  }
  if (!next) return;
  event.preventDefault();
  next.focus();
});
`;
