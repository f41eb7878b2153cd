import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CONFIG_KEYS, ENTRY_KEYS } from '../../src/config/check-config.js';
import { OPTION_TABLE } from '../../src/config/option-table.js';
import { TECHNIQUES } from '../../src/config/techniques.js';

const page = readFileSync('docs/configuration.md', 'utf8');
const rows = page
  .split('\n')
  .filter((line) => line.startsWith('| `'))
  .map((line) =>
    line
      .split(/(?<!\\)\|/)
      .slice(1, -1)
      .map((cell) => cell.replace(/[`\\]/g, '').trim()),
  );

test('the reference has exactly the options of the table, with their keys, defaults and commands', () => {
  const documented = rows.filter(([flag]) => flag.startsWith('--'));
  expect(documented.map(([flag, key, , fallback, commands]) => [flag, key, fallback, commands])).toEqual(
    OPTION_TABLE.map((row) => [
      row.flag + (row.repeatable ? ' …' : ''),
      row.key,
      row.default ?? '',
      row.commands.join(', '),
    ]),
  );
});

test('it has every key of the config file, and every technique', () => {
  expect(rows.flat()).toEqual(expect.arrayContaining([...CONFIG_KEYS, ...ENTRY_KEYS]));
  for (const technique of TECHNIQUES) expect(page).toContain(`\`${technique}\``);
});
