name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checks:
    runs-on: ubuntu-24.04
    container: swift:6.3-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: Scripts/require make openssl python3-pip curl bzip2
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - name: The linters, the tests with the JSON Schema Test Suite, and the check for macOS
        run: .ci/run

  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    container: swift:6.3-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: Scripts/require make openssl
      - run: make test
      - run: make package
      - name: Install the package, and use it outside the checkout
        run: |
          apt-get install -y ./.build/winnow_*.deb
          cd / && winnow lint --config /usr/share/winnow/winnow.yaml
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: |
            .build/winnow-*.tar.gz
            .build/winnow_*.deb
          include-hidden-files: true

  macos:
    runs-on: macos-26
    timeout-minutes: 60
    env:
      # This Xcode has Swift 6.3.
      DEVELOPER_DIR: /Applications/Xcode_26.6.app/Contents/Developer
    steps:
      - uses: actions/checkout@v6
      - run: make test
      - run: make package
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: |
            .build/winnow-*.tar.gz
          include-hidden-files: true

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: docker build --tag winnow .
      - run: docker run --rm winnow lint --config /usr/share/winnow/winnow.yaml

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: [checks, linux, macos, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --notes 'See CHANGELOG.md.'
        env:
          GH_TOKEN: ${{ github.token }}
