"""What the packages share. It imports none of them."""
