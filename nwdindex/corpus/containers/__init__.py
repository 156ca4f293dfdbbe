"""What lies around a format: byte streams, compression, archives and encodings."""
