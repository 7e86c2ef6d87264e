"""One file per rule, in a folder per group. Installed as `dllint.rules`."""
