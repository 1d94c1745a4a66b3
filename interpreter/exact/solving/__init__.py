"""Best play, and odds in floats. Only `in_order` and `tallies` load without NumPy.

A question is written out with its dice and choices `in_order`, and `exploring/` follows it to a
graph of situations (`graphs/`). `floats` finds what each is worth, in layers or by `falling_back`,
and the `proof` of its bound leaves `exactly` few options to weigh. `spreading` gives the odds under
the `policy` found.
"""
