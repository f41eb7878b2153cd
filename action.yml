name: binding-fuzz
description: Fuzz a Node.js native addon. Needs Linux, and Node 20.19, 22.12 or later.
branding:
  icon: zap
  color: red

inputs:
  target:
    description: A .node file, a package folder or an installed package's name. Default is the config file's.
  build:
    description: Set to true to install the target's dependencies and build it from source. Otherwise it must be built already.
    default: 'false'
  since:
    description: A git commit, such as HEAD~1. The time goes to the code that has changed since.
  time:
    description: How long to search, such as 90s, 10m or 8h. Default is the config file's, or 30s.
  out:
    description: The output folder.
    default: binding-fuzz-report
  baseline:
    description: The file of accepted findings. Default is binding-fuzz.baseline.json, if it exists.
  corpus:
    description: The folder that is cached between runs. Leave empty for none.
    default: .binding-fuzz-corpus
  shard:
    description: One part of a matrix, such as 2/8.
  quiet:
    description: Set to true to keep scripts, messages and stacks out of the log and the step summary.
    default: 'false'
  args:
    description: Further arguments, one on each line, such as --fail-on=public.

outputs:
  status:
    description: The exit status. 0 is no new finding, 1 is new findings, 2 is a run that could not be made.
    value: ${{ steps.fuzz.outputs.status }}

runs:
  using: composite
  steps:
    - name: Build binding-fuzz
      shell: bash
      working-directory: ${{ github.action_path }}
      # The scripts of dependencies would compile with the flags that the job has set for its addon.
      run: npm ci --include=dev --ignore-scripts --no-audit --no-fund && npm run prepare
    - name: Build the addon
      shell: bash
      env:
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_TARGET: ${{ inputs.target }}
      run: node "$GITHUB_ACTION_PATH/.github/scripts/build.mjs"
    - uses: actions/cache/restore@v5
      id: corpus
      if: inputs.corpus != ''
      with:
        path: ${{ inputs.corpus }}
        key: binding-fuzz-${{ github.job }}-${{ inputs.target }}-${{ inputs.shard }}-run-${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: binding-fuzz-${{ github.job }}-${{ inputs.target }}-${{ inputs.shard }}-run-
    - name: Fuzz
      id: fuzz
      shell: bash
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_TIME: ${{ inputs.time }}
        INPUT_OUT: ${{ inputs.out }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CORPUS: ${{ inputs.corpus }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_QUIET: ${{ inputs.quiet }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/.github/scripts/action.sh"
    - uses: actions/cache/save@v5
      if: always() && inputs.corpus != '' && steps.fuzz.outcome != 'skipped'
      with:
        path: ${{ inputs.corpus }}
        key: ${{ steps.corpus.outputs.cache-primary-key }}
