export interface Project {
  target: string;
  quiet: boolean;
  /** The package's folder, from the repository's root; empty when they are the same. */
  folder: string;
  /** The commands that install its dependencies. */
  install: string[];
}

export function configText({ target, quiet }: Project): string {
  const quietLines = `  // Keeps scripts, messages and stacks out of the log and the step summary.
  quiet: true,
`;
  return `/** @type {import('binding-fuzz').Config} */
export default {
  target: ${/^[\w@./ -]*$/.test(target) ? `'${target}'` : JSON.stringify(target)},
${quiet ? quietLines : ''}  // Entries that must never be called:
  // skip: ['deleteEverything'],
  // Arguments that the fuzzer does not find by itself:
  // entries: { open: { samples: [['name', { create: true }]] } },
};
`;
}

const NOTICES = {
  open: `# In a public repository, anyone can read this job's log and artifacts, which hold scripts that crash the addon.
# \`binding-fuzz init --quiet\` writes a form that publishes none.`,
  quiet: `# Scripts, messages and stacks stay out of the log, and there is no artifact.
# Findings go to code scanning, whose alerts need write access to be read.`,
};

/** The corpus is saved in a step of its own, since actions/cache saves nothing after a failure. */
export function workflowText({ quiet, folder, install }: Project): string {
  const inFolder = (path: string) => (folder ? JSON.stringify(`${folder}/${path}`) : path);
  const defaults = `    defaults:
      run:
        working-directory: ${JSON.stringify(folder)}
`;
  const artifact = `      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: binding-fuzz-report
          path: ${inFolder('binding-fuzz-report')}
          retention-days: 30
`;
  const optional = `        # A private repository may lack code scanning.
        continue-on-error: true
`;
  return `${NOTICES[quiet ? 'quiet' : 'open']}
name: binding-fuzz

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    # Shrinking and confirming may take as long again as the search.
    timeout-minutes: 90
    permissions:
      actions: read
      contents: read
      security-events: write
${folder ? defaults : ''}    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
${install.map((command) => `      - run: ${command}\n`).join('')}      # Whatever builds the addon, if installing does not.
      - run: npm run build --if-present
      - uses: actions/cache/restore@v5
        id: corpus
        with:
          path: ${inFolder('.binding-fuzz-corpus')}
          key: binding-fuzz-corpus-\${{ github.run_id }}-\${{ github.run_attempt }}
          restore-keys: binding-fuzz-corpus-
      - name: Fuzz
        id: fuzz
        run: npx --no -- binding-fuzz --time 30m --corpus .binding-fuzz-corpus${quiet ? ' --quiet' : ''}
      - uses: actions/cache/save@v5
        if: always() && steps.fuzz.outcome != 'skipped'
        with:
          path: ${inFolder('.binding-fuzz-corpus')}
          key: \${{ steps.corpus.outputs.cache-primary-key }}
${quiet ? '' : artifact}      - uses: github/codeql-action/upload-sarif@v4
        if: \${{ !cancelled() && steps.fuzz.outcome != 'skipped' }}
${quiet ? '' : optional}        with:
          sarif_file: ${inFolder('binding-fuzz-report/report.sarif')}
          category: binding-fuzz
`;
}
