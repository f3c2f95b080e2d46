"""What an operator sees: metrics, the status page, and the doctor."""
