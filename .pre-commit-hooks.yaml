# dllint shares a long run between processes by itself, so pre-commit need not.
- id: dllint
  name: dllint
  description: Check MLIR data layouts.
  entry: dllint check --force-exclude
  language: python
  files: \.(mlir|fir|cir|ll)$
  require_serial: true

- id: dllint-fix
  name: dllint --fix
  description: Check MLIR data layouts, and apply the safe fixes.
  entry: dllint check --force-exclude --fix
  language: python
  files: \.(mlir|fir|cir|ll)$
  require_serial: true

- id: dllint-sources
  name: dllint (sources)
  description: Check the data layouts in source code, rustc's targets and Markdown.
  entry: dllint check --force-exclude
  language: python
  files: (\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|cu|cuh|hip|m|mm|cl|metal|cppm|ixx|inl|ipp|tpp|def|py|pyi|pyx|bzl|rs|jl|go|td|cmake|json|md|markdown|mdx)|CMakeLists\.txt)(\.(in|j2|jinja|tmpl))?$
  require_serial: true
