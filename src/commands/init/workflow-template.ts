import { relativePath } from '../../support/files.js';
import type { BuildPlan } from './build-plan.js';

export interface Project {
  quiet: boolean;
  /** The repository's root, and the package's folder. */
  root: string;
  folder: string;
  hasSubmodules: boolean;
  plan: BuildPlan;
}

const NOTICES = {
  open: `# In a public repository, anyone can read this job's log and artifacts, which hold scripts that crash the addon.
# \`binding-fuzz init --quiet\` writes a form that publishes none.`,
  quiet: `# Scripts, messages and stacks stay out of the log, and there is no artifact.
# The night's findings go to code scanning, whose alerts need write access to be read.`,
};

const FOR_CMAKE_JS = '  # cmake-js drops CXXFLAGS, so any flag for C++ goes here too.\n';
const CHANGE_BUDGET = '--time 2m';

const only = (condition: boolean, text: string) => (condition ? text : '');

function pathOf({ root, folder }: Project, path: string): string {
  return folder === root ? path : JSON.stringify(`${relativePath(root, folder)}/${path}`);
}

/** From the checkout to a built addon and last night's corpus. */
function preparation(project: Project, checkout = ''): string {
  const { root, folder, hasSubmodules, plan } = project;
  const run = (command: string) => `      - run: ${command}\n`;
  const installsAt = `        working-directory: ${JSON.stringify(relativePath(root, plan.installFolder) || '.')}\n`;
  const install = plan.install.map(
    (command) => run(command) + only(plan.installFolder !== folder, installsAt),
  );
  const defaults = `    defaults:
      run:
        working-directory: ${JSON.stringify(relativePath(root, folder))}
`;
  return `${only(folder !== root, defaults)}    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
${checkout}${only(hasSubmodules, '          submodules: recursive\n')}      - uses: actions/setup-node@v6
        with:
          node-version: 24
${install.join('')}${plan.build.map(run).join('')}      # Add here whatever else the addon needs to be built.
      - uses: actions/cache/restore@v5
        id: corpus
        with:
          path: ${pathOf(project, '.binding-fuzz-corpus')}
          key: binding-fuzz-corpus-\${{ github.run_id }}-\${{ github.run_attempt }}
          restore-keys: binding-fuzz-corpus-
`;
}

const fuzzCommand = ({ plan, quiet }: Project, options: string) =>
  `${plan.fuzz} ${options} --corpus .binding-fuzz-corpus${only(quiet, ' --quiet')}`;

const artifact = (project: Project) =>
  only(
    !project.quiet,
    `      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: binding-fuzz-report
          path: ${pathOf(project, 'binding-fuzz-report')}
          retention-days: 30
`,
  );

/** The corpus is saved in a step of its own, since actions/cache saves nothing after a failure. */
function nightlyJob(project: Project): string {
  const optional = `        # A private repository may lack code scanning.
        continue-on-error: true
`;
  return `  fuzz:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    # Shrinking and confirming may take as long again as the search.
    timeout-minutes: 90
    permissions:
      actions: read
      contents: read
      security-events: write
${preparation(project)}      - name: Fuzz
        id: fuzz
        run: |
          status=0
          ${fuzzCommand(project, '--time 30m')} || status=$?
          echo "status=$status" >>"$GITHUB_OUTPUT"
          exit "$status"
      - uses: actions/cache/save@v5
        if: always() && steps.fuzz.outcome != 'skipped'
        with:
          path: ${pathOf(project, '.binding-fuzz-corpus')}
          key: \${{ steps.corpus.outputs.cache-primary-key }}
${artifact(project)}      - uses: github/codeql-action/upload-sarif@v4
        # The file of a run that did not finish would close the alerts that it lacks.
        if: \${{ !cancelled() && (steps.fuzz.outputs.status == '0' || steps.fuzz.outputs.status == '1') }}
${only(!project.quiet, optional)}        with:
          sarif_file: ${pathOf(project, 'binding-fuzz-report/report.sarif')}
          category: binding-fuzz
`;
}

/** The runner's files are discarded, and a fork may not write to code scanning. */
const howToRepeat = ({ plan }: Project) => `      - name: Say how to see the findings
        if: failure() && steps.fuzz.outcome == 'failure'
        run: |
          echo "This job publishes no scripts. To get them, check out the pull request, build it with -g, and run:"
          echo "${plan.fuzz} --since $(git rev-parse HEAD~1) ${CHANGE_BUDGET}"
`;

function pullRequestJob(project: Project): string {
  const why = `          # A shallow submodule would lack the commit that the pull request replaces.
`;
  const checkout = `          # The checkout is a merge, whose first parent is the branch without the pull request.
${only(project.hasSubmodules, why)}          fetch-depth: ${project.hasSubmodules ? 0 : 2}
`;
  return `  # It reads the nightly corpus, saves none, and needs no secret.
  pull-request:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
${preparation(project, checkout)}      - name: Fuzz the change
        id: fuzz
        run: ${fuzzCommand(project, `--since HEAD~1 ${CHANGE_BUDGET}`)}
${project.quiet ? howToRepeat(project) : artifact(project)}`;
}

export function workflowText(project: Project): string {
  const variables = Object.entries(project.plan.env).map(
    ([name, value]) => `${only(name === 'CXX', FOR_CMAKE_JS)}  ${name}: '${value}'\n`,
  );
  return `${NOTICES[project.quiet ? 'quiet' : 'open']}
name: binding-fuzz

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:
  pull_request:

permissions:
  contents: read

# The addon is compiled from this commit, with line numbers, and its last release is not downloaded.
# Dependencies that have addons then compile too.
env:
${variables.join('')}
jobs:
${nightlyJob(project)}
${pullRequestJob(project)}`;
}
