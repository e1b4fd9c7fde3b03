version: "2"
run:
  build-tags: [soak, makerelease]
  allow-serial-runners: true
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert]
  settings:
    errcheck:
      # Text for a terminal or a pipe: there is nowhere left to report a failed write.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    misspell:
      ignore-rules: [cancelled, cancelling]
  exclusions:
    rules:
      # These hooks are deprecated for programs, and not for the verifier and the tests that keep them working.
      - linters: [staticcheck]
        path: bridge/internal/offline/verify/|bridge/internal/core/|_test\.go$
        text: 'SA1019: .*Only the verifier needs this'
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
