"""A decoder of the netcore protocol, written from its specification alone."""
