# A nightly job for a CUDA addon. Copy it to .github/workflows/ in the addon's repository.
# Never run it for pull requests: a self-hosted runner would run the code of strangers.
name: binding-fuzz on a GPU

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

# One run at a time has the GPU.
concurrency: binding-fuzz-gpu

# Without this, prebuild-install and node-pre-gyp would download the last release.
env:
  npm_config_build_from_source: 'true'

jobs:
  fuzz:
    runs-on: [self-hosted, linux, gpu]
    timeout-minutes: 150
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - run: npm ci
      - run: npm run build --if-present
      - run: npx --no -- binding-fuzz doctor
      # The runner keeps its tool cache between jobs. Without --require-gpu, a broken driver gives a green night.
      - name: Fuzz
        run: npx --no -- binding-fuzz . --time 1h --require-gpu --gpu 0 --corpus "$RUNNER_TOOL_CACHE/binding-fuzz-corpus"
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: binding-fuzz-report
          path: binding-fuzz-report
