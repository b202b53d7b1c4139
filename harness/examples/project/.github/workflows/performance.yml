# `gate` fails a pull request that makes the kernel slower, and says why. `nightly` keeps a run of
# each night on the branch benchmark-history, and fails if the times have taken a step up.
name: performance

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: performance-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  CCACHE_DIR: /tmp/ccache

jobs:
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --cap-add PERFMON # For perf, which --explain uses.
    timeout-minutes: 45
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates zstd make ccache linux-perf
      # HEAD is the merge that GitHub made, and its first parent is the tip of the target branch.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.UNIQBENCH_REPOSITORY }}
          ref: ${{ vars.UNIQBENCH_REF }}
          path: uniqbench
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ${{ env.CCACHE_DIR }}
          key: uniqbench-${{ vars.UNIQBENCH_REF }}
      - name: Build uniqbench
        run: |
          git config --global --add safe.directory '*'
          uniqbench/scripts/build
          echo "$PWD/uniqbench/build" >>"$GITHUB_PATH"
          echo "UNIQ_INCLUDE=$PWD/uniqbench/algorithms/include" >>"$GITHUB_ENV"
      - name: Compare with the target branch
        run: uniqbench regress HEAD^1 --build 'make kernel.so' --plugin kernel.so --explain --out gate
      - name: Show the result
        if: always() && hashFiles('gate/comparison.md') != ''
        run: cat gate/comparison.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gate
          path: gate

  nightly:
    if: github.event_name == 'schedule' || github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    permissions:
      contents: write
    steps:
      - run: apt-get update && apt-get install -y git ca-certificates zstd make ccache
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.UNIQBENCH_REPOSITORY }}
          ref: ${{ vars.UNIQBENCH_REF }}
          path: uniqbench
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: ${{ env.CCACHE_DIR }}
          key: uniqbench-${{ vars.UNIQBENCH_REF }}
      - name: Build uniqbench
        run: |
          git config --global --add safe.directory '*'
          uniqbench/scripts/build
          echo "$PWD/uniqbench/build" >>"$GITHUB_PATH"
          echo "UNIQ_INCLUDE=$PWD/uniqbench/algorithms/include" >>"$GITHUB_ENV"
      - name: Fetch the earlier runs
        run: |
          git config --global user.name uniqbench
          git config --global user.email uniqbench@localhost
          if [[ -n $(git ls-remote origin refs/heads/benchmark-history) ]]; then
            git fetch --depth 1 origin benchmark-history
            start=FETCH_HEAD
          else
            start=$(git commit-tree -m "Start the history" "$(git mktree </dev/null)")
          fi
          git worktree add --detach runs "$start"
      # A run with a wrong answer exits 1. It is stored too, and the last step fails on it.
      - name: Measure
        run: |
          make kernel.so
          uniqbench run configs/gate.json --plugin kernel.so --backend my_kernel \
            --out "runs/$(date -u +%Y%m%d-%H%M%S)" || [[ $? == 1 ]]
      - name: Store the run
        working-directory: runs
        run: |
          git add --all
          git commit -m "Add the run of $GITHUB_SHA"
          git push origin HEAD:refs/heads/benchmark-history
      - name: Look for steps
        run: uniqbench history runs --fail-recent 3 --format markdown >>"$GITHUB_STEP_SUMMARY"
