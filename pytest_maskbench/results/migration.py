"""Results of format 1, in today's format. Every value is kept."""

from typing import Any

from pytest_maskbench.metrics.selection import listed_metrics

Json = dict[str, Any]

_OF_ENVELOPES, _OF_WAVEFORM = {"stoi", "estoi"}, {"si_sdr", "eer"}
# Version 1 took the end that a delay cuts off as silence. This much moves STOI within its tolerance.
_SHORT_DELAY_S = 0.05
# Format 1 also has it far outside the range that listeners were tested on.
_RETIRED = {"predicted_words": {"role": "recorded"}}


def from_format_1(content: Json) -> Json:
    versions = content.pop("metric_versions", {})
    shown = content.pop("shown_metrics", None)
    today = listed_metrics(shown, [] if shown else ["gamma_mean_field"])
    metrics = {
        name: metric.model_dump() | {"version": versions.get(name, 1)} | _RETIRED.get(name, {})
        for name, metric in today.items()
    }
    for own in sorted(content.pop("user_metrics", []), key=lambda own: own["name"]):
        role = "headline" if own.pop("headline", False) else "described"
        metrics[own["name"]] = own | {"role": role, "built_in": False}

    changed = [name for name in today if metrics[name]["version"] == 1 < today[name].version]
    for system in content["systems"]:
        records = [r for r in content["records"] if r["system"] == system["name"] and r["status"] == "ok"]
        system["editions"] = {
            name: ["version 1", "version 2"]
            for name in changed
            if name not in _RETIRED and _is_same_in_version_2(name, system, records)
        }
        for record in records if system["task"] == "mask" else ():
            record["processing"] = _processing(system["kind"], record["binary"])
            # Its only note says that no delay could be measured.
            if not record["note"]:
                record["totals"]["output_delay_ms"] = 1000 * abs(record["delay_seconds"])
    for record in content["records"]:
        record.pop("binary", None)
    return content | {"format": 2, "metrics": metrics}


def _processing(kind: str, binary: bool) -> str | None:
    """A folder may have held soft masks or audio."""
    if binary and kind != "unprocessed":
        return "binary mask"
    return {"mask_estimator": "other mask", "enhancer": "enhancer"}.get(kind)


def _is_same_in_version_2(metric: str, system: Json, records: list[Json]) -> bool:
    """Version 2 aligns late outputs more finely, and chooses the threshold of a soft mask."""
    if system["task"] == "speaker":
        return True
    if metric in _OF_ENVELOPES:
        return not any(record["note"] or abs(record["delay_seconds"]) > _SHORT_DELAY_S for record in records)
    if metric in _OF_WAVEFORM or metric.endswith("_derived"):
        # A delay of a fraction of a sample went unseen, and only SI-SDR feels it.
        unseen = metric == "si_sdr" and system["kind"] in ("enhancer", "folder")
        return not unseen and not any(record["delay_seconds"] or record["note"] for record in records)
    return all(record["binary"] for record in records)
