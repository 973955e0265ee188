import textwrap

from kb.commands.evaluate import accuracy_line
from kb.runtime.progress import log

DATASET = "bundled"
LABEL = "5"


def demo() -> None:
    """Do the whole job on the bundled digits: store, learn, read and ask."""
    from kb import KnowledgeBase, Recognizer
    from kb.store.models import unique_name

    with KnowledgeBase.open() as knowledge:
        log.info("1/4 Storing the bundled digits as graphs")
        stored = knowledge.ingest("bundled", DATASET)
        log.info("2/4 Learning feature classes")
        model = knowledge.train(DATASET, name=unique_name(knowledge.database, "demo"), refusal=False)
        log.info("3/4 Reading digits that it has not seen")
        evaluation = Recognizer(model).evaluate("bundled-test")
        log.info("4/4 Asking Neo4j what a %s looks like", LABEL)
        portrait = knowledge.query("portrait", {"label": LABEL}, model)
        (first,) = knowledge.query("class", {"class": portrait[0]["class"]}, model)

    print(
        f"\nLearned {len(model.classes):,} feature classes, made of {len(model.vocabulary):,} part types, "
        f"from {stored.added + stored.unchanged:,} digits."
    )
    print(f"{accuracy_line(evaluation)} on unseen digits\n")
    print("Try next:")
    print(f"  kb query portrait --param label=8 --model {model.name}")
    print(f'  kb query having --param "words=a loop in the upper half" --model {model.name}')
    print(f"  kb evaluate bundled-test --model {model.name}")
    print("  kb recognize YOUR_PHOTO.jpg")
    print("  kb db browse    (see the graphs)")
    print("  kb db stop      (Neo4j keeps running until then)")
    print(f"\nEach class is a Cypher query. This is the first of those below:\n\n{first['cypher']}\n")
    print(f"The portrait of a {LABEL}:")
    for row in portrait:
        print(textwrap.fill(row["english"], 100, initial_indent="  ", subsequent_indent="  "))
        print(f"    hits {row['hit_rate']:.0%}, false alarms {row['false_alarm_rate']:.1%} ({row['class']})")
