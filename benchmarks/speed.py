"""Speed, size and memory, each beside its peer. It rewrites the tables of docs/speed.md.

It needs the `baselines` extra, rapidocr and onnxruntime, two idle cores and 10 GB of disk.
"""

from typing import Any

from feature_speed import memory
from harness import Bench, publish
from reading_speed import commands, digits, pages
from store_speed import ingest, membership, training

Figures = dict[str, Any]
COLUMNS = ["work", "ours", "peer", "ratio", "goal"]


def _reading_rows(figures: Figures) -> list[list[str]]:
    (rate, accuracy), lenet = figures["digits"][0], figures["lenet"]
    rows = [
        [
            "`classify`, 10,000 MNIST digits, one core",
            f"{rate:,.0f} a second, {accuracy}% right",
            f"LeNet-5: {lenet:,.0f} a second",
            f"{rate / lenet:.2f}",
            "1",
        ]
    ]
    for name, peer, goal in (("photos", "RapidOCR", "20"), ("cheques", "RapidOCR's recognizer", "1.5")):
        for where, ((ours, exact), (theirs, their_exact)) in zip(
            ("one core", "two cores"), figures[name], strict=True
        ):
            rows.append(
                [
                    f"{name}, {where}",
                    f"{1000 * ours:.1f} ms a file, {exact}% exact",
                    f"{peer}: {1000 * theirs:.1f} ms, {their_exact}%",
                    f"{theirs / ours:.2f}",
                    goal,
                ]
            )
    ours, theirs = figures["one_photo"]
    return [
        *rows,
        [
            "one photo, as a whole process",
            f"{ours:.2f} s",
            f"RapidOCR: {theirs:.2f} s",
            f"{theirs / ours:.2f}",
            "2",
        ],
        ["`kb --help`", f"{figures['help']:.2f} s", "", "", "0.3 s"],
    ]


def _core_rows(figures: Figures) -> list[list[str]]:
    seconds = {f"`kb recognize`, {name}": both for name, both in figures["batches"].items()}
    seconds["`classify`, 10,000 digits"] = [10_000 / rate for rate, _ in figures["digits"]]
    for name, files in (("photos", 92), ("cheques", 300)):
        seconds[f"`evaluate_pages`, {files} {name}"] = [files * ours[0] for ours, _ in figures[name]]
    return [
        [name, f"{one:.2f} s", f"{two:.2f} s", f"{one / two:.2f}"] for name, (one, two) in seconds.items()
    ]


def _store_rows(figures: Figures) -> list[list[str]]:
    ours, bare = figures["ingest"]
    return [
        [
            "`kb ingest`, 10,000 digits",
            f"{ours:,.0f} a second",
            f"bare `CREATE`: {bare:,.0f}",
            f"{ours / bare:.2f}",
            "3",
        ],
        ["store size", f"{figures['glyph_bytes'] / 1000:.1f} KB a glyph", "", "", "28 KB"],
    ]


def _training_rows(figures: Figures) -> list[list[str]]:
    lenet, accuracy, epochs = figures["lenet_training"]
    return [
        [
            f"`kb train --preset {preset}`, 60,000 digits",
            f"{seconds:.0f} s, {right:.2%} right",
            f"LeNet-5, {epochs} epochs: {lenet:.0f} s, {accuracy:.2%}",
            f"{lenet / seconds:.2f}",
            goal,
        ]
        for preset, goal in (("default", "0.1"), ("quick", "0.7"))
        for seconds, right in [figures[f"{preset}_training"]]
    ]


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.0f} seconds"


def _scale_rows(figures: Figures) -> list[list[str]]:
    counts, size = (10**6, 10**8), figures["glyph_bytes"]
    rates = {
        "reading single glyphs, one core": figures["digits"][0][0],
        "reading the digits of photos, one core": 856 / 92 / figures["photos"][0][0][0],
        "storing, two cores": figures["ingest"][0],
    }
    return [
        *(
            [name, f"{rate:,.0f} a second", *(_duration(count / rate) for count in counts)]
            for name, rate in rates.items()
        ),
        ["disk", f"{size / 1000:.1f} KB a glyph", *(f"{count * size / 1e9:,.0f} GB" for count in counts)],
    ]


def publish_reading(figures: Figures) -> None:
    publish("speed.md", "reading", COLUMNS, _reading_rows(figures))
    publish("speed.md", "cores", ["batch", "one core", "two cores", "ratio"], _core_rows(figures))


def publish_storing(figures: Figures) -> None:
    publish("speed.md", "store", COLUMNS, _store_rows(figures))
    columns = ["work", "measured", "a million glyphs", "a hundred million"]
    publish("speed.md", "scale", columns, _scale_rows(figures))


def publish_features(figures: Figures) -> None:
    bulk, own = figures["membership"]
    work = "1,000 glyphs in 2,000 classes, by Cypher"
    publish(
        "speed.md",
        "membership",
        COLUMNS,
        [[work, f"{bulk:.1f} s", f"own queries: {own:.1f} s", f"{own / bulk:.1f}", "10"]],
    )
    rows = [
        [name, *("" if each is None else f"{each:.2f}" for each in seconds)]
        for name, seconds in figures["small_store"].items()
    ]
    publish("speed.md", "features", ["seconds", "as a command", "in Python"], rows)


def publish_memory(figures: Figures) -> None:
    rows = [
        [f"`kb {name}`", f"{few:.0f} MB", f"{many:.0f} MB", f"{many / few - 1:.0%}"]
        for name, (few, many) in figures["memory"].items()
    ]
    publish("speed.md", "memory", ["command", "10,000 files", "100,000 files", "growth"], rows)


if __name__ == "__main__":
    benchmark = Bench("speed", __doc__)
    if reading := benchmark.run([digits, pages, commands]):
        publish_reading(reading)
    if (storing := benchmark.run([ingest])) and reading:
        publish_storing(reading | storing)
    if features := benchmark.run([membership]):
        publish_features(features)
    if trained := benchmark.run([training]):
        publish("speed.md", "training", COLUMNS, _training_rows(trained))
    if peaks := benchmark.run([memory]):
        publish_memory(peaks)
