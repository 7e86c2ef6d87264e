"""The code contradicts its own layout."""
