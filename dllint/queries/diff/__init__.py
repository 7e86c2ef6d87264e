"""What `dllint diff` works out."""
