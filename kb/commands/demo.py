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
        log.info("4/4 Asking Neo4j which classes identify a %s", LABEL)
        identifying = knowledge.query("identifies", {"label": LABEL, "limit": 3}, model)
        (best,) = knowledge.query("class", {"class": identifying[0]["class"], "model": model.name})

    print(
        f"\nLearned {len(model.classes):,} feature classes from {stored.added + stored.unchanged:,} digits."
    )
    print(f"{accuracy_line(evaluation)} on unseen digits\n")
    print(f"Classes that identify a {LABEL}:")
    for row in identifying:
        print(f"  {row['class']}: hits {row['hit_rate']:.0%}, false alarms {row['false_alarm_rate']:.1%}")
        print(textwrap.fill(row["english"], 100, initial_indent=4 * " ", subsequent_indent=4 * " "))
    print(f"\nThe first, as Cypher:\n\n{best['cypher']}\n")
    print("Try next:")
    print(f"  kb query identifies --param label=8 --model {model.name}")
    print(f"  kb evaluate bundled-test --model {model.name}")
    print("  kb recognize YOUR_PHOTO.jpg")
    print("  kb db browse    (see the graphs)")
    print("  kb db stop      (Neo4j keeps running until then)")
