"""One reader a format. Each turns an `Input` into chunks."""
