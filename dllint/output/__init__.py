"""One module per format. Each has `render(results, color)`, which yields the text in pieces."""

FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab")
