"""What both HTTP services need: guards, request bodies, error replies and a server."""
