# Fuzzes sound fixtures through the action, for far longer than the tests can. Any finding is a false alarm.
name: Nightly

on:
  schedule:
    - cron: '41 2 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        addon: [crashes_fixed, cursor_fixed, reentry_fixed, threaded_fixed]
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npm run build:fixtures
      - uses: ./
        with:
          target: test/fixtures/build/Release/${{ matrix.addon }}.node
          time: 10m
          shard: ${{ matrix.shard }}/2
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: ${{ matrix.addon }}-shard-${{ matrix.shard }}
          path: binding-fuzz-report

  merge:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 10
    strategy:
      fail-fast: false
      matrix:
        addon: [crashes_fixed, cursor_fixed, reentry_fixed, threaded_fixed]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - uses: actions/download-artifact@v7
        with:
          pattern: ${{ matrix.addon }}-shard-*
          path: shards
      - run: node dist/cli.js merge shards/* --out binding-fuzz-report
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: ${{ matrix.addon }}
          path: binding-fuzz-report
