"""The shapes that entries, specs, devices, records and settings must have."""
