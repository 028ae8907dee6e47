"""Random number generators, and the samplers that draw from them."""
