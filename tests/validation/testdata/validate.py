"""Prints what ansible-core's validator makes of each case in a JSON file."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.module_utils.common.parameters import env_fallback


def add_fallbacks(options: dict[str, Any]) -> None:
    """JSON cannot name the function."""
    for option in options.values():
        if names := option.pop("env", None):
            option["fallback"] = (env_fallback, names)
        add_fallbacks(option.get("options", {}))


def validate(case: dict[str, Any]) -> dict[str, Any]:
    rules = case["spec"]
    options = rules.pop("options")
    add_fallbacks(options)
    os.environ.update(case["env"])
    try:
        result = ArgumentSpecValidator(options, **rules).validate(case["args"])
        values = json.dumps(result.validated_parameters)
        # Go reads no NaN.
        return {"values": json.loads(values, parse_constant=str), "errors": result.error_messages}
    except (AttributeError, TypeError, ValueError) as error:
        return {"errors": [f"raised {error!r}"]}
    finally:
        for name in case["env"]:
            del os.environ[name]


json.dump([validate(case) for case in json.loads(Path(sys.argv[1]).read_text())], sys.stdout)
