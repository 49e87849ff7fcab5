"""Results of format 1, in today's format. Every value is kept."""

from typing import Any

from pytest_maskbench.metrics.first_versions import Outputs, first_metrics, is_same_in_version_2

Json = dict[str, Any]


def from_format_1(content: Json) -> Json:
    versions = content.pop("metric_versions", {})
    today = first_metrics(content.pop("shown_metrics", None))
    metrics = {
        name: metric.model_dump() | {"version": versions.get(name, 1)} for name, metric in today.items()
    }
    for own in sorted(content.pop("user_metrics", []), key=lambda own: own["name"]):
        role = "headline" if own.pop("headline", False) else "described"
        metrics[own["name"]] = own | {"role": role, "built_in": False}

    changed = [name for name in today if metrics[name]["version"] == 1 < today[name].version]
    for system in content["systems"]:
        records = [r for r in content["records"] if r["system"] == system["name"] and r["status"] == "ok"]
        outputs = []
        for record in records if system["task"] == "mask" else ():
            # Its only note says that no delay could be measured.
            delay = None if record["note"] else record["delay_seconds"]
            outputs.append(Outputs(record["binary"], system["kind"] in ("enhancer", "folder"), delay))
            record["totals"] |= outputs[-1].totals
            record["processing"] = _processing(system["kind"], record["binary"])
        system["editions"] = {
            name: ["version 1", "version 2"] for name in changed if is_same_in_version_2(name, outputs)
        }
    for record in content["records"]:
        record.pop("binary", None)
    return content | {"format": 2, "metrics": metrics}


def _processing(kind: str, binary: bool) -> str | None:
    """A folder may have held soft masks or audio."""
    if binary and kind != "unprocessed":
        return "binary mask"
    return {"mask_estimator": "other mask", "enhancer": "enhancer"}.get(kind)
