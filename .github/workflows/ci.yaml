name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
      - run: go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 ./...
  install:
    strategy:
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - uses: azure/setup-helm@v4
      - run: helm plugin install .
      - run: helm diff2 local examples/shop-1.0.0 examples/shop-1.1.0
