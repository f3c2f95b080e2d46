"""A note or video as it is sent: its passages, and the parts that become episodes."""
