# A nightly build on GitHub Actions. Copy it to .github/workflows/ of the game's repository.
# The runners need blkbuild on their PATH.
name: nightly packs
on:
  schedule:
    - cron: "0 2 * * *"
  workflow_dispatch:

env:
  # The local cache: `cache:t` in application.blk, or .blkbuild in a project that has no such file.
  LOCAL_CACHE: develop/.cache
  BLKBUILD_CACHE: ${{ vars.BLKBUILD_CACHE }}
  BLKBUILD_CACHE_TOKEN: ${{ secrets.BLKBUILD_CACHE_TOKEN }}

jobs:
  shard:
    runs-on: self-hosted
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      # The checkout's own cleaning would delete the local cache every night.
      - uses: actions/checkout@v4
        with:
          lfs: true
          clean: false
      - name: Clean the checkout, but for the local cache
        shell: bash
        run: git reset --hard && git clean -ffdx --exclude "/$LOCAL_CACHE"
      - run: blkbuild export --platform PC --shard ${{ matrix.shard }}/${{ strategy.job-total }}

  assemble:
    needs: shard
    # Whatever a lost shard left undone, the assembly builds itself.
    if: ${{ !cancelled() }}
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
          clean: false
      - name: Clean the checkout, but for the local cache
        shell: bash
        run: git reset --hard && git clean -ffdx --exclude "/$LOCAL_CACHE"
      - run: blkbuild export --platform PC --report report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: packs
          path: |
            game/res
            report.html
