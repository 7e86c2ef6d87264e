"""What `dllint query`, `show`, `diff` and `convert` work out."""
