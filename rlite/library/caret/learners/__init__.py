"""What `train` knows of each method."""
