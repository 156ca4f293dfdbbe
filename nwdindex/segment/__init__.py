"""A segment: the inverted form of consecutive documents, in one immutable file."""
