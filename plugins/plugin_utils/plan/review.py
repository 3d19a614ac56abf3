"""The part of a plan that a later run is held to: its writes, as module_utils/review has reduced them to digests."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

# In place of a digest, as in module_utils/review/step.go.
_HIDDEN = "hidden"
_MAX_MARKED = 50


@dataclass
class Review:
    # Empty if there is none.
    key: str = field(repr=False)
    clusters: list[dict[str, Any]] = field(default_factory=list)
    writes: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def gather(cls, reports: Iterable[Mapping[str, Any]], task_names: Mapping[str, str], key: str) -> Review:
        review = cls(key)
        # An async task's report may come twice.
        for report in {report["origin"]["call"]: report for report in reports}.values():
            task = {"name": task_names.get(report["origin"]["task"], ""), "host": report["origin"]["host"]}
            review.clusters += [cluster for cluster in report["clusters"] if cluster not in review.clusters]
            review.writes += [{**write, "task": task} for write in report["writes"]]
        review.clusters.sort(key=repr)
        # Hosts race, and so do a task's requests. The writes of one object keep their order.
        review.writes.sort(key=lambda write: write["object"])
        titles = {write["object"]: write.get("title", "") for write in reversed(review.writes)}
        review.writes.sort(key=lambda write: titles[write["object"]])
        return review

    def hide(self, masked: Callable[[Any], Any]) -> None:
        """Treat as hidden each value that masked alters."""
        for write in self.writes:
            write["task"] = {name: masked(text) for name, text in write["task"].items()}
            for part in (write, *write.get("fields", ())):
                part.update({name: masked(part[name]) for name in ("title", "path") if name in part})
                if masked(part.get("digested")) == part.get("digested"):
                    continue
                part.pop("values", None)
                if not self.key:
                    part.update({name: _HIDDEN for name in ("before", "after", "stored") if name in part})
                    part.update({"gaps": [{"line": 0, "head": 0, "tail": 0}]} if "gaps" in part else {})

    def document(self) -> dict[str, Any]:
        def stored(write: dict[str, Any]) -> dict[str, Any]:
            fields = [{name: part[name] for name in part if name != "digested"} for part in write.get("fields", ())]
            return {**write, "fields": fields}

        return {"keyed": bool(self.key), "clusters": self.clusters, "writes": list(map(stored, self.writes))}

    def remarks(self) -> Iterator[str]:
        """Say what a run under this plan is not held to."""
        uncompared, marked = 0, []
        for write in self.writes:
            fields = write.get("fields", ())
            unknown = ["its name"] if write.get("generated_name") and write["action"] == "create" else []
            unknown += [part.get("path", "a hidden field") for part in fields if part.get("unknown")]
            if unknown:
                title = write.get("title", "something that no_log hides")
                marked.append(f"{title}: {', '.join(dict.fromkeys(unknown))}")
            uncompared += sum(part.get("after") == _HIDDEN for part in fields)
        marked = list(dict.fromkeys(marked))
        if len(marked) > _MAX_MARKED:
            marked[_MAX_MARKED:] = [f"parts of {len(marked) - _MAX_MARKED} more writes, which the JSON file marks"]
        yield from (f"Known only when it runs: {line}." for line in marked)
        if uncompared:
            values = "1 hidden value is" if uncompared == 1 else f"{uncompared} hidden values are"
            yield f"Without KUBEGO_PLAN_KEY, {values} held only to which keys change."
