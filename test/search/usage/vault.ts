// A package around the vault fixture, whose three phrases cannot be guessed.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import type { Run } from '../../support/cli.js';
import { addonPath } from '../../support/fixtures.js';
import { runNode } from '../../support/process.js';
import { scratch } from '../../support/scratch.js';

export const PHRASES = { sign: 'amber lantern', unlock: 'quiet harbour', key: 'seventh meadow' };

/** A fragment that leaves out its import. */
export const README = `# vault\n\n\`\`\`js\nconsole.log(vault.sign('${PHRASES.sign}', 4));\n\`\`\`\n`;

/** Computed, so that only running the test shows the phrase. */
export const UNLOCK_PHRASE = `Buffer.from('${Buffer.from(PHRASES.unlock).toString('hex')}', 'hex').toString()`;

export function vaultPackage(files: Record<string, string> = {}, binary = 'vault'): string {
  return scratch({
    'package.json': '{ "name": "vault", "version": "1.0.0", "main": "index.js" }',
    'index.js': "module.exports = require('./addon.node');",
    'addon.node': readFileSync(addonPath(binary)),
    ...files,
  });
}

export async function expectScriptsToStandAlone({ report, out }: Run): Promise<void> {
  for (const { repro } of report.findings)
    expect((await runNode([join(out, repro)], { cwd: scratch() })).signal, repro).toBe('SIGFPE');
}
