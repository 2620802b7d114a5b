# Tests on Linux, macOS and Windows, and builds a wheel and an archive for each. A tag such as v0.1.1 also drafts a release.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  # The oldest Rust that Cargo.toml allows.
  RUSTUP_TOOLCHAIN: "1.94"
  CARGO_INCREMENTAL: "0"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo test --workspace --locked --no-fail-fast

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, system: ubuntu-24.04, flags: --zig }
          - { name: linux-aarch64, system: ubuntu-24.04-arm, flags: --zig }
          - { name: macos-arm64, system: macos-15, flags: "" }
          - { name: macos-x86_64, system: macos-15-intel, flags: "" }
          - { name: windows-x86_64, system: windows-2025, flags: "" }
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: python -m pip install --requirement packaging/requirements.txt
      - run: python packaging/build.py ${{ matrix.flags }}
      - run: python packaging/check_wheel.py dist/*.whl
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.name }}
          path: dist/*
          if-no-files-found: error

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - run: docker build --tag fairply .
      - run: docker run --rm fairply demo

  draft:
    if: github.ref_type == 'tag'
    needs: [test, build, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          path: dist
          merge-multiple: true
      - name: Check that the tag is the version in Cargo.toml
        run: ls dist/fairply-"${GITHUB_REF_NAME#v}"-*.whl
      - run: sha256sum fairply-* >SHA256SUMS
        working-directory: dist
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
