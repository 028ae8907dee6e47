"""The byte-code compiler's interface. rlite prepares all code by itself, so these change nothing."""
