"""From what a form holds to a question, and its answer."""
