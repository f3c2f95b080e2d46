"""What the gateway and the importer both use. They share code here, and no state."""
