"""How much of a question's evidence `/context` shows, and how well `/ask` answers."""
