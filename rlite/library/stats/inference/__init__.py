"""Classical hypothesis tests and power calculations."""
