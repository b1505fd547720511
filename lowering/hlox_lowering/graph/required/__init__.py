"""The passes that every program needs, since they remove what cannot be lowered."""
