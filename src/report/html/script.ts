import { FILTER_SCRIPT } from './filter-script.js';

/** Runs in the page, which can be read without it. It is a constant: no data of a report reaches it as code. */
export const SCRIPT = `
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
for (const control of all('.scripted')) control.hidden = false;

const tiles = () => all('.map a:not([hidden])');
function makeTabStop(tile) {
  for (const other of all('.map a')) other.tabIndex = other === tile ? 0 : -1;
}

${FILTER_SCRIPT}
async function copy(button) {
  const { link, copy } = button.dataset;
  const text = link ? location.href.split('#')[0] + '#' + link : JSON.parse(copy);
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

document.addEventListener('click', ({ target }) => target.matches('[data-copy], [data-link]') && copy(target));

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
