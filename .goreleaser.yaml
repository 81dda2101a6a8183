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
signs:
  - artifacts: archive
    cmd: scripts/sign
    args: ["${artifact}"]
    signature: "${artifact}.prov"
release:
  extra_files: [{glob: bin/diff2.gpg}]
# A plan is made for the Helm that calls it, so each major version has an image.
dockers:
  - id: helm3
    image_templates: ["helmdiff2/helm-diff2:{{ .Version }}-helm3"]
    build_flag_templates: [--build-arg=HELM=3.19.0]
    extra_files: [bin/archive]
  - id: helm4
    image_templates: ["helmdiff2/helm-diff2:{{ .Version }}-helm4"]
    build_flag_templates: [--build-arg=HELM=4.2.0]
    extra_files: [bin/archive]
