version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, usestdlibvars]
  settings:
    # The layout in docs/development.md.
    depguard:
      rules:
        pure:
          files: ["**/internal/core/**", "**/internal/text/**", "!$test"]
          list-mode: lax
          allow: [genstamp.io/genstamp/internal/core, genstamp.io/genstamp/internal/text]
          deny:
            - {pkg: genstamp.io/genstamp, desc: core and text import only each other}
            - {pkg: os, desc: core and text do no I/O}
            - {pkg: net, desc: core and text do no I/O}
            - {pkg: log, desc: core and text do no I/O}
            - {pkg: syscall, desc: core and text do no I/O}
            - {pkg: k8s.io/client-go, desc: core and text do no I/O}
            - {pkg: sigs.k8s.io/controller-runtime, desc: core and text do no I/O}
            - {pkg: go.uber.org/zap, desc: core and text do no I/O}
        text:
          files: ["**/internal/text/**", "!$test"]
          deny:
            - {pkg: genstamp.io/genstamp/internal/core, desc: text lies below core}
        released:
          files: ["**/pkg/config/**", "**/pkg/freshness/**", "**/certs/**", "!$test"]
          deny:
            - {pkg: genstamp.io/genstamp/internal/kube, desc: kube lies above these}
            - {pkg: genstamp.io/genstamp/internal/process, desc: process lies above these}
        webhook:
          files: ["$all", "!**/internal/webhook/**", "!**/cmd/webhook/**"]
          deny:
            - {pkg: genstamp.io/genstamp/internal/webhook, desc: it belongs to cmd/webhook}
        monitor:
          files: ["$all", "!**/internal/monitor/**", "!**/cmd/monitor/**"]
          deny:
            - {pkg: genstamp.io/genstamp/internal/monitor, desc: it belongs to cmd/monitor}
        cli:
          files: ["$all", "!**/internal/cli/**", "!**/cmd/genstamp/**", "!**/internal/generate/**", "!**/test/**"]
          deny:
            - {pkg: genstamp.io/genstamp/internal/cli, desc: it belongs to cmd/genstamp}
        verify:
          files: ["$all", "!**/internal/verify/**", "!**/internal/cli/**", "!**/test/**"]
          deny:
            - {pkg: genstamp.io/genstamp/internal/verify, desc: it belongs to cmd/genstamp}
        testutil:
          files: ["!$test"]
          deny:
            - {pkg: genstamp.io/genstamp/internal/testutil, desc: it is for tests}
    errcheck:
      # A failed write to a terminal or a log has nowhere to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [genstamp.io/genstamp]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
