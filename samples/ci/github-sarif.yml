# Like github.yml, but the findings go to code scanning. One run both gates and reports.
name: dllint
on: [push, pull_request]
permissions:
  actions: read  # the upload needs it in a private repository
  contents: read
  security-events: write
jobs:
  dllint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/dllint@main
        with:
          args: --format sarif --output dllint.sarif
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('dllint.sarif') != '' }}
        with:
          sarif_file: dllint.sarif
