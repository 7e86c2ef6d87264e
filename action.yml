name: dllint
description: Check MLIR data layouts, and annotate the lines at fault.
inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: "."
  args:
    description: More flags for `dllint check`, separated by white space.
    default: ""
  allow-plugins:
    description: Whether to run the plugins that the settings name. They are the checkout's own code.
    default: "false"
  python:
    description: The Python to install dllint with, 3.11 or newer.
    default: python3
runs:
  using: composite
  steps:
    - name: Install dllint
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/dllint"
        "$RUNNER_TEMP/dllint/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Run dllint
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        ALLOW_PLUGINS: ${{ inputs.allow-plugins }}
      run: |
        set -f
        if [ "$ALLOW_PLUGINS" = true ]; then ARGS="--allow-plugins $ARGS"; fi
        paths=()
        while IFS= read -r path; do
          if [ -n "$path" ]; then paths+=("$path"); fi
        done <<< "$PATHS"
        # shellcheck disable=SC2086  # ARGS holds several words
        "$RUNNER_TEMP/dllint/bin/dllint" check --format github $ARGS -- "${paths[@]}"
