# A quick, repeatable campaign for each change, and a long one with a fresh seed and the nightly specs each night. See docs/ci.md.
name: fuzz

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  quick:
    if: github.event_name == 'push' || github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22, cache: npm }
      - run: npm ci
      - run: npx powercut fuzz --quick
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: findings
          path: |
            reports
            corpus

  nightly:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22, cache: npm }
      - run: npm ci
      # The shards need one seed, and the run's id is new each night. Verdicts (1 and 3) are left to the merge.
      - run: npx powercut fuzz --nightly --keep-going --seed "$GITHUB_RUN_ID" --shard "$SHARD" || [[ $? == [13] ]]
        shell: bash
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: reports/shard-*.json
          overwrite: true

  merge:
    needs: nightly
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22, cache: npm }
      - run: npm ci
      - uses: actions/download-artifact@v4
        with: { pattern: shard-*, path: shards }
      - uses: actions/cache/restore@v4
        with:
          path: reports/metrics.jsonl
          key: metrics-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: metrics-
      - run: npx powercut merge shards
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: reports/metrics.jsonl
          key: metrics-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: nightly-report
          path: |
            reports
            corpus
          overwrite: true
