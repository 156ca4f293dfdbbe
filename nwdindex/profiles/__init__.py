"""Terms as vectors of the words around them, read from the forward stream."""
