"""Find every situation of a game. The `explorer` takes many at a time through its `stages`."""
