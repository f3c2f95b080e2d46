"""`make bench`. Everything runs on loopback, in a temporary folder, with a simulated provider."""
