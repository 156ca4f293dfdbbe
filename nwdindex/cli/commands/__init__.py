"""One module per command, imported only when that command runs.

A module's docstring and `EXAMPLE` make its help, `configure(parser)` declares its arguments, and
`run(args)` calls the library and prints. `run` may return an exit status.
"""
