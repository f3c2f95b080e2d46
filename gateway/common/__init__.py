"""What every layer uses: time, logs, redaction and background work."""
