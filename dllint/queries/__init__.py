"""What `dllint query`, `show` and `convert` work out."""
