"""What a unit says: its scopes, specs, devices, records and ops."""
