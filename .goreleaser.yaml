version: 2
project_name: diff2
before:
  hooks: [scripts/flatten bin/archive]
builds:
  - binary: diff2
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
# Each archive is a whole plugin, which `helm plugin install URL` takes as it is.
archives:
  - formats: [tgz]
    name_template: "diff2-{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    files: [{src: bin/archive/*, strip_parent: true}, LICENSE, README.md]
checksum:
  name_template: checksums.txt
