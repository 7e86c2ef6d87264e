"""Works out which layout holds in a scope, and how big a type is there."""
