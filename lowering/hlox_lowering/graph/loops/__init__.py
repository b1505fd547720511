"""What is known about loops, and the one driver of the rules that rewrite them."""
