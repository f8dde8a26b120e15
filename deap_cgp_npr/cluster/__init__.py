"""Spreading work over processes and hosts with SCOOP.

The `launcher` holds the `broker`. It starts one `agent` on each host, which starts that host's
`worker`s, and then the `origin`, which runs the script and hands out tasks through its `pool`.
"""
