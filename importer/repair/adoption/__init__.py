"""`adopt`: takes over what previous importers did, so that nothing is imported twice."""
