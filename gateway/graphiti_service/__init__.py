"""The bundled Graphiti service: it builds and searches Graphiti's graph."""

import os

# Before graphiti-core is imported: it would copy `.env`, provider key and all, into this process.
os.environ["PYTHON_DOTENV_DISABLED"] = "true"
os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "true"
