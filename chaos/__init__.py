"""`make chaos`: a seeded import through every fault, judged by a checker of its own."""
