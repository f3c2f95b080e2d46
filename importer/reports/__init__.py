"""What the queue has to say to a person and to the gateway's metrics."""
