"""The HTTP API. It never imports torch: workers do the scoring."""
