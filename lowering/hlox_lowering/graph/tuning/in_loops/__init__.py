"""Rules that bring a loop on arrays nearer to the loop that its author meant."""
