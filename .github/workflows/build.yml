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

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: docker build --tag winnow .
      - run: docker run --rm winnow lint --config /usr/share/winnow/winnow.yaml
