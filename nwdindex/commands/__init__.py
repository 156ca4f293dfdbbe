"""Each command, declared once for the shell, HTTP, experiments and the reference pages."""
