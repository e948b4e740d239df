name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # With the C runtime inside it, the program needs no Visual C++ redistributable.
          - { system: windows-latest, target: x86_64-pc-windows-msvc, ending: .exe, flags: -C target-feature=+crt-static }
          - { system: macos-latest, target: aarch64-apple-darwin, ending: "", flags: "" }
          # A program runs with the C library that it was built on, and with later ones.
          - { system: ubuntu-22.04, target: x86_64-unknown-linux-gnu, ending: "", flags: "" }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      RUSTFLAGS: ${{ matrix.flags }}
      TARGET: ${{ matrix.target }}
      ENDING: ${{ matrix.ending }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET"
      - run: cargo +1.95 build --release --locked --target "$TARGET"
      - name: Export the example with it
        run: |
          mkdir dist
          cp "target/$TARGET/release/blkbuild$ENDING" "dist/blkbuild-$TARGET$ENDING"
          "dist/blkbuild-$TARGET$ENDING" export --project examples/game
          "dist/blkbuild-$TARGET$ENDING" pack verify examples/game/build/pc
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Attach the programs to the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum blkbuild-* > SHA256SUMS
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --notes "See CHANGELOG.md."
          gh release upload "$GITHUB_REF_NAME" --clobber blkbuild-* SHA256SUMS
