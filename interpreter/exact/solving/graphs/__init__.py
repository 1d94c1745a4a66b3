"""Graphs in arrays: numbering their nodes, putting them in order, and solving their equations."""
