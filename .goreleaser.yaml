# The CLI's part of a release. scripts/release sets the variables, and adds the image, the chart and the checksums.
version: 2
project_name: genstamp
dist: .tools/goreleaser

snapshot:
  version_template: "{{ .Env.RELEASE_VERSION }}"

builds:
  - main: ./cmd/genstamp
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    ldflags: ["{{ .Env.LDFLAGS }}"]
    mod_timestamp: "{{ .Env.FILE_TIME_UNIX }}"

archives:
  - id: cli
    name_template: "genstamp-{{ .Version }}-{{ .Os }}-{{ .Arch }}"
    format_overrides:
      - {goos: windows, formats: [zip]}
    builds_info: &program {owner: root, group: root, mode: 0755}
    files:
      - src: README.md
        info: &text {owner: root, group: root, mode: 0644, mtime: "{{ .Env.FILE_TIME }}"}
      - &notices {src: ".tools/notices/{{ .Os }}/THIRD_PARTY_NOTICES.txt", strip_parent: true, info: *text}

  # Helm looks in the archive for a folder named as the part of the file's name before the version.
  - id: helm-plugin
    name_template: "genstamp-{{ .Version }}-helm-plugin-{{ .Os }}-{{ .Arch }}"
    formats: [tgz]
    wrap_in_directory: genstamp
    builds_info: *program
    files:
      - {src: .tools/helm-plugin/plugin.yaml, strip_parent: true, info: *text}
      - *notices

sboms:
  - artifacts: archive
    ids: [cli]
    documents: ["genstamp-{{ .Version }}-{{ .Os }}-{{ .Arch }}.spdx.json"]
    args: [scan, $artifact, --source-name, genstamp, --source-version, "{{ .Version }}", --output, spdx-json=$document]
    env: [SYFT_CHECK_FOR_APP_UPDATE=false]

krews:
  - ids: [cli]
    url_template: "{{ .Env.DOWNLOAD_URL }}/{{ .ArtifactName }}"
    short_description: Gate releases, find stale status, check CRDs
    description: |
      Waits until every object of a release is ready, finds objects whose status
      is behind their spec, and checks that CRDs can report status.observedGeneration.
    skip_upload: true

checksum: {disable: true}
changelog: {disable: true}
release: {disable: true}
