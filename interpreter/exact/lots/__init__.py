"""Go through very many rows as NumPy columns. A *lot* is a table that is made a part at a time.

All but `deals` import NumPy.
"""
