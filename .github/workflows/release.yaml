name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: write
jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-go@v5
        with:
          go-version: stable
      - name: Check that the tag is the plugin's version
        run: |
          grep -qxF "version: \"${GITHUB_REF_NAME#v}\"" plugin.yaml
      - name: Take the signing key, and export its public half for the release
        env:
          KEY: ${{ secrets.SIGNING_KEY }}
        run: |
          printenv KEY | gpg --batch --import
          mkdir -p bin && gpg --export > bin/diff2.gpg
      - uses: docker/login-action@v3
        with:
          username: helmdiff2
          password: ${{ secrets.IMAGE_TOKEN }}
      - uses: goreleaser/goreleaser-action@v6
        with:
          version: "~> v2"
          args: release --clean
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
