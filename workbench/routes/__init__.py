"""What the page can ask. Each module has `ROUTES`, by name."""
