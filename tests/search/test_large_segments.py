"""What only large segments do, made to happen in small ones and held to the usual answers."""
