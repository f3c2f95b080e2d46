"""The LiteLLM proxy, in a virtual environment of its own, set up for one limited provider."""

import json
import secrets
import subprocess
import sys
from dataclasses import dataclass

from gateway.local.processes import LOOPBACK, Program, free_ports
from gateway.local.programs import neutral_environment
from gateway.local.simulated_model import MODEL
from shared.folders import FOLDERS
from simulator.stack import SimulatedStack

VERSION = "1.108.22"
_HOME = FOLDERS.user_cache_path / f"litellm-{VERSION}"
_PYTHON = _HOME / "bin" / "python"

# A key's limit is the one whose window can be shortened. Without this hook, keys need PostgreSQL.
_KEY_WITH_A_LIMIT = """
from litellm.proxy._types import UserAPIKeyAuth

async def authenticate(request, api_key):
    return UserAPIKeyAuth(api_key=api_key, rpm_limit={calls})
"""


def is_installed() -> bool:
    return (_HOME / "bin" / "litellm").exists()


def install() -> None:
    subprocess.run([sys.executable, "-m", "venv", _HOME], check=True)
    pip = [_PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, f"litellm[proxy]=={VERSION}"], check=True)


@dataclass(frozen=True)
class _Proxy(Program):
    @property
    def command(self) -> list[str]:
        return [str(_PYTHON), "-m", "litellm.proxy.proxy_cli", *self.arguments]


def add_to(stack: SimulatedStack, *, calls: int, window_seconds: int, cache: bool = False) -> str:
    """Put a proxy in front of the stack's provider. Returns its base URL."""
    provider = {"api_base": stack.provider_url, "api_key": stack.settings["PROVIDER_API_KEY"]}
    config = {
        "model_list": [
            {"model_name": MODEL, "litellm_params": {"model": f"openai/{MODEL}", **provider}}
        ],
        "general_settings": {"custom_auth": "limited_key.authenticate"},
        # The SDK and Graphiti retry already, and the proxy's own retries would bypass its limit.
        "router_settings": {"num_retries": 0, "disable_cooldowns": True},
        "litellm_settings": {"cache": cache, "cache_params": {"type": "local"}},
    }
    folder = stack.folder
    (folder / "litellm.yaml").write_text(json.dumps(config))
    (folder / "limited_key.py").write_text(_KEY_WITH_A_LIMIT.format(calls=calls))
    environment = {
        **neutral_environment(),
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
        "LITELLM_MODE": "PRODUCTION",  # or it reads `.env` files
        "LITELLM_LOG": "ERROR",
        "LITELLM_MASTER_KEY": f"sk-{secrets.token_hex(32)}",
        "LITELLM_RATE_LIMIT_WINDOW_SIZE": str(window_seconds),
    }
    environment.pop("DATABASE_URL", None)  # it would set up its tables there
    [port] = free_ports(1)
    arguments = ["--config", "litellm.yaml", "--host", LOOPBACK, "--port", str(port)]
    stack.programs["litellm"] = _Proxy("litellm", arguments, environment, folder, (LOOPBACK, port))
    return f"http://{LOOPBACK}:{port}/v1"
