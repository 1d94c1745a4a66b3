"""The user's files: which may be touched, as texts, as archives, and new ones."""
