"""OpenRouter gives no text to hosts that keep it or train on it, unless the operator says so."""

from typing import Any

from gateway.common.json_values import dig
from gateway.failure import Failure, Kind
from gateway.providers.classify.replies import ProviderError
from gateway.settings import ProviderConfig
from gateway.settings.providers import is_openrouter

_AS_VARIABLE = """PROVIDER_EXTRA_BODY='{"provider": {"data_collection": "allow"}}'"""
_IN_THE_FILE = 'extra_body = { provider = { data_collection = "allow" } }'


def _chosen(config: ProviderConfig) -> Any:
    return dig(config.extra_body, "provider", "data_collection") or "deny"


def with_data_policy(fields: dict[str, Any], config: ProviderConfig) -> dict[str, Any]:
    if not is_openrouter(config.base_url):
        return fields
    routing = given if isinstance(given := fields.get("provider"), dict) else {}
    return {**fields, "provider": {**routing, "data_collection": _chosen(config)}}


def no_host_left(error: ProviderError | None, config: ProviderConfig) -> Failure | None:
    """The failure, if this is OpenRouter's refusal for want of a host that the policy allows."""
    is_refused = error and error.status == 404 and "data policy" in error.text
    is_ours = is_refused and is_openrouter(config.base_url)
    return Failure(Kind.MISCONFIGURED, advice_without_a_host(config)) if is_ours else None


def advice_without_a_host(config: ProviderConfig) -> str:
    if _chosen(config) != "deny":
        return (
            "Your OpenRouter account's privacy settings leave this model no host. Choose another "
            "model, or change them at openrouter.ai/settings/privacy and run "
            "`graphiti-gateway resume`."
        )
    line = _IN_THE_FILE if config.is_from_file else _AS_VARIABLE
    how = "merge this into your setting" if config.extra_body else "set this"
    return (
        "OpenRouter has this model only at hosts that may keep your notes, train on them or "
        f"publish them, so it passed nothing on. Choose another model. To allow that, {how} and "
        f"restart: {line}"
    )
