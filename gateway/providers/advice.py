"""What stops a provider and what to do about it, in our own words, which anyone may read."""

from collections.abc import Mapping

from gateway.common.json_values import dig
from gateway.failure import Failure, Kind
from gateway.settings import ProviderConfig

NO_KEY = "No provider key is set. Search works; for facts, set a key and restart."
RAISE_CONTEXT = (
    "Raise the server's context length to 16,384 tokens or more (for Ollama, "
    "OLLAMA_CONTEXT_LENGTH), then run `graphiti-gateway resume`."
)
BUSY = "busy or down"
NOT_TRIED = "not tried, since the day's ten trial requests are spent"
_TRAINS = "only at hosts that may keep your notes, train on them or publish them"
_PRIVACY = "excluded by your OpenRouter account's privacy settings"
_FOR_AGENTS = "reserved for the agent apps that OpenRouter lists"
_PARAMETERS = "at no host that supports all of the request's parameters"

_AS_VARIABLE = """PROVIDER_EXTRA_BODY='{"provider": {"data_collection": "allow"}}'"""
_IN_THE_FILE = 'extra_body = { provider = { data_collection = "allow" } }'


def data_policy(config: ProviderConfig) -> str:
    return str(dig(config.extra_body, "provider", "data_collection") or "deny")


def _to_allow_training(config: ProviderConfig) -> str:
    how = "merge this into your setting" if config.extra_body else "set this"
    return f"{how} and restart: {_IN_THE_FILE if config.is_from_file else _AS_VARIABLE}"


def for_kind(kind: Kind, config: ProviderConfig) -> str:
    key = config.setting("key", "PROVIDER_API_KEY")
    url = config.setting("base_url", "PROVIDER_BASE_URL")
    model = config.setting("model", "Graphiti's model")
    return {
        Kind.RATE_LIMITED: "The provider's rate limit is reached. Calls resume by themselves.",
        Kind.QUOTA_EXHAUSTED: (
            "The quota or credit is used up. Calls resume by themselves; "
            "after buying credit, run `graphiti-gateway resume`."
        ),
        Kind.AUTH: (
            f"The provider refuses the API key. Correct {key} and restart."
            if config.key
            else NO_KEY
        ),
        Kind.MISCONFIGURED: (
            f"The provider refuses the model, route or schema. Check {model} and {url}, "
            "then run `graphiti-gateway resume` and `doctor --live`."
        ),
        Kind.UNAVAILABLE: (
            "The provider is down or cannot be reached. The gateway keeps trying; "
            f"if it lasts, check {url}."
        ),
    }[kind]


def for_refusals(config: ProviderConfig) -> dict[str, str]:
    """OpenRouter's refusals of a model, by their telling words, each with its true cause."""
    return {
        "data policy": (
            f"OpenRouter has this model {_TRAINS}, so it passed nothing on. "
            f"Choose another model. To allow that, {_to_allow_training(config)}"
            if data_policy(config) == "deny"
            else f"This model is {_PRIVACY}. Choose another model, or change them at "
            "openrouter.ai/settings/privacy and run `graphiti-gateway resume`."
        ),
        "only available on agentic harnesses": (
            f"This model is {_FOR_AGENTS}. Your key is fine. Choose another model."
        ),
        "can handle the requested parameters": (
            f"OpenRouter has this model {_PARAMETERS}: it has no structured output, or does not "
            "think and is asked to. Choose another model, or take `require_parameters` and "
            f"`reasoning` out of {config.setting('extra_body', 'PROVIDER_EXTRA_BODY')}."
        ),
    }


def for_a_cut(tokens: int) -> str:
    return f"The server reads only {tokens:,} tokens of a long prompt. {RAISE_CONTEXT}"


def why_unfit(failure: Failure) -> str:
    causes = (_TRAINS, _PRIVACY, _FOR_AGENTS, _PARAMETERS)
    other = "withdrawn or refused" if failure.is_global else "unable to do the work"
    return next((cause for cause in causes if cause in failure.message), other)


def no_prices(config: ProviderConfig) -> str:
    return (
        "No model is named, and the provider lists no prices by which a free one could be chosen. "
        f"Set {config.setting('model', 'MODEL_NAME')} to one with structured output, and restart."
    )


def none_free(reasons: Mapping[str, int]) -> str:
    counted = "; ".join(f"{n} {'is' if n == 1 else 'are'} {why}" for why, n in reasons.items())
    return f"No free model with structured output is left: {counted or 'none is listed'}."


def choices(config: ProviderConfig, backlogs_prices: str | None) -> str:
    price = f" (the backlog costs {backlogs_prices})" if backlogs_prices else ""
    text = (
        f"They are tried again later. Or set {config.setting('model', 'MODEL_NAME')} to a paid "
        f"model{price}, or {config.setting('base_url', 'PROVIDER_BASE_URL')} to another provider "
        "or to a local server such as Ollama."
    )
    allow = f" To allow hosts that train on your notes, {_to_allow_training(config)}"
    return text + allow if data_policy(config) == "deny" else text
