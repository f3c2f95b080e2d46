"""What the notes say, and the graph that follows from it. Pure rules, with no I/O."""
