"""The network: sketches in, depth, normal and foreground maps of 12 views out."""
