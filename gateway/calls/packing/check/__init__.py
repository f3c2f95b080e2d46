"""`graphiti-gateway pack-check`: what packing does to the answers of the user's own model."""

import os

# Before graphiti-core is imported: it would copy `.env`, provider key and all, into this process.
os.environ["PYTHON_DOTENV_DISABLED"] = "true"
os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
