version: 2
project_name: diff2
builds:
  - binary: bin/diff2
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: [-s -w]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
# Each archive is a whole plugin, which `helm plugin install URL` takes as it is.
archives:
  - formats: [tgz]
    name_template: "diff2-{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    wrap_in_directory: diff2
    files: [plugin.yaml, plugin.complete, scripts/install, scripts/install.ps1, LICENSE, README.md]
checksum:
  name_template: checksums.txt
snapshot:
  version_template: "{{ .Version }}"
