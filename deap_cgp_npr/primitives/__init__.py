"""Users' own primitives: what each means, and its formula where one can be traced.

`paths` calls a function on `Operand`s, once for each way through its branches, and merges the
results into a `Formula`. `probes` calls the function itself, to check that and to learn whether
it is meant for rows or columns. `meaning` decides.
"""
