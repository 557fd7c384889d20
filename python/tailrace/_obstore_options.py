"""Making a store of obstore from a URL and `storage_options`."""

import os
import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

# obstore takes these apart from a store's own settings. Polars and others take them all in one dict, as we do.
CLIENT_OPTIONS = re.compile(
    r"(?:aws_|azure_|google_)?(allow_http|allow_invalid_certificates|(?:connect_|read_|pool_idle_)?timeout"
    r"|default_content_type|default_headers|http[12]_\w+|pool_max_idle_per_host|proxy_\w+|randomize_addresses"
    r"|root_certificate|user_agent)"
)
SECRET_OPTIONS = re.compile(r"key|secret|token|password|credential|proxy_url|headers")
SETTINGS_IN_ENVIRONMENT = ("AWS_", "AZURE_", "GOOGLE_")

# obstore's own 30 seconds cover a whole request, in which a slow line cannot upload its parts.
DEFAULT_TIMEOUT = "120s"

MOST_KEPT_STORES = 16
_kept_stores: dict[str, tuple[Any, Mapping[str, Any]]] = {}


def connect(url: str, options: Mapping[str, Any]) -> Any:
    """Stores are kept, since a new one must load certificates, find credentials and open its connections again."""
    from obstore.store import from_url

    environment = {name: os.environ[name] for name in os.environ if name.startswith(SETTINGS_IN_ENVIRONMENT)}
    key = repr((url, options, environment))
    if (kept := _kept_stores.get(key)) is None:
        if len(_kept_stores) >= MOST_KEPT_STORES:
            _kept_stores.clear()
        # The options are kept too, so that no other object can come to have the address in an option's repr.
        kept = _kept_stores[key] = from_url(url, **_arguments(url, options, environment)), options
    return kept[0]


def _arguments(url: str, options: Mapping[str, Any], environment: Mapping[str, str]) -> dict[str, Any]:
    flat = {**options.get("config", {}), **options.get("client_options", {}), **options}
    client: dict[str, Any] = {"timeout": DEFAULT_TIMEOUT}
    endpoints = [url, *(value for name, value in (flat | dict(environment)).items() if "endpoint" in name.lower())]
    if any(str(endpoint).startswith("http://") for endpoint in endpoints):
        client["allow_http"] = True

    arguments: dict[str, Any] = {"client_options": client}
    for name, value in flat.items():
        if match := CLIENT_OPTIONS.fullmatch(name.lower()):
            is_seconds = match[1].endswith("timeout") and isinstance(value, int | float)
            client[match[1]] = timedelta(seconds=value) if is_seconds else value
        elif name == "max_retries":
            arguments["retry_config"] = {**flat.get("retry_config", {}), name: int(value)}
        elif name not in ("config", "client_options") and value is not None:
            arguments.setdefault(name, value)
    return arguments


def secrets_in(options: Mapping[str, Any], is_secret: bool = False) -> list[str]:
    """The values that no message may show. A very short one is no secret, and hiding it would garble other words."""
    found = []
    for name, value in options.items():
        is_hidden = is_secret or bool(SECRET_OPTIONS.search(str(name).lower()))
        if isinstance(value, Mapping):
            found += secrets_in(value, is_hidden)
        elif is_hidden and isinstance(value, str) and len(value) > 5:
            found.append(value)
    return found
