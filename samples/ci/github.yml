# Copy to .github/workflows/dllint.yml, and put the owner of your copy of dllint for OWNER.
name: dllint
on: [push, pull_request]
permissions:
  contents: read
jobs:
  dllint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/dllint@main
