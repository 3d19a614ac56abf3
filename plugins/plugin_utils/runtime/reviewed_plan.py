"""Reads the plan that KUBEGO_PLAN_EXPECT names, and refuses one that cannot hold a run."""

from __future__ import annotations

import functools
import hashlib
import hmac
import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from ansible.errors import AnsibleError

KEY = "KUBEGO_PLAN_KEY"
# A shorter key could be guessed together with the password that it protects.
MIN_KEY_LENGTH = 16
# It rises if the digests of a plan come to be made in another way.
VERSION = 1

# A job that means to name a plan, and names nothing, must not deploy unchecked.
_SETTING = os.environ.get("KUBEGO_PLAN_EXPECT")
PATH = None if _SETTING is None else os.path.abspath(os.path.expanduser(_SETTING))


class Plan(NamedTuple):
    clusters: list[dict[str, Any]]
    writes: list[dict[str, Any]]
    # Empty for a plan that was made without one.
    key: str


def key() -> str:
    """Return what keys the digests, or "". The variable's own value stays on the controller."""
    given = os.environ.get(KEY, "")
    if 0 < len(given) < MIN_KEY_LENGTH:
        raise AnsibleError(f"{KEY} must have at least {MIN_KEY_LENGTH} characters; make one by `openssl rand -hex 32`")
    return given and hashlib.sha256(b"kubego plan\0" + os.fsencode(given)).hexdigest()


def checksum(document: Mapping[str, Any], keyed_by: str) -> str:
    """Tie what a person reads to what a run is held to. Layout does not count, nor how a tool spells numbers."""
    review = {name: value for name, value in document["review"].items() if name != "checksum"}
    content = json.loads(json.dumps({**document, "review": review}), parse_int=float)
    return hmac.new(keyed_by.encode(), json.dumps(content, sort_keys=True).encode(), "sha256").hexdigest()


def is_at(path: str) -> bool:
    return PATH is not None and os.path.realpath(PATH) == os.path.realpath(path)


def preload() -> None:
    _read()


def load() -> Plan:
    plan = _read()
    if isinstance(plan, str):
        raise AnsibleError(plan)
    return plan


@functools.cache
def _read() -> Plan | str:
    if not _SETTING:
        return "KUBEGO_PLAN_EXPECT is empty: name the reviewed plan's file, or unset it to run without one"
    try:
        with open(str(PATH), "rb") as file:
            found = _examine(json.load(file))
    except OSError as error:
        found = f"cannot be read: {error.strerror or error}"
    except AnsibleError as error:
        return str(error)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        found = "is damaged, or is no plan"
    if isinstance(found, Plan):
        return found
    return f"the plan {PATH} in KUBEGO_PLAN_EXPECT {found}. Nothing is written until a new preview has been reviewed"


def _examine(document: dict[str, Any]) -> Plan | str:
    if document["format_version"] != 1 or document.get("review", {}).get("version", VERSION) != VERSION:
        return "has a format that this release does not know"
    if document["check_mode"] is not True:
        return "lists what a real run did, and not what one with --check would do"
    if document["complete"] is not True:
        reasons = "; ".join(str(reason["message"]) for reason in document.get("incomplete_reasons", ()))
        return "is incomplete" + (f": {reasons}" if reasons else "")
    if "review" not in document:
        return "has no digests, since it is from a release before 0.6.0"
    review = document["review"]
    keyed_by = key() if review["keyed"] else ""
    if review["keyed"] and not keyed_by:
        return f"was made with {KEY}, which is not set now"
    if not hmac.compare_digest(review["checksum"], checksum(document, keyed_by)):
        return "is damaged or has been edited" + (f", or was made with another {KEY}" if keyed_by else "")
    return Plan(review["clusters"], review["writes"], keyed_by)
