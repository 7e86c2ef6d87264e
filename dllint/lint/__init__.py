"""What a rule imports."""
