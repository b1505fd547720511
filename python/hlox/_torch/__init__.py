"""The back end of `torch.compile`. PyTorch imports it only when a program names it."""
