"""Works out where the values of a call land, and compares a call with its definition."""
