import re
import shlex


def test_the_demo_learns_reads_and_suggests_commands_that_work(kb, knowledge):
    outcome = kb("demo")
    assert outcome.code == 0
    assert float(re.search(r"Accuracy: ([\d.]+)%", outcome.out)[1]) >= 97.5
    fives = knowledge.query(re.search(r"MATCH .*?RETURN DISTINCT g", outcome.out, re.DOTALL)[0])
    assert sum(row["g"]["label"] == "5" for row in fives) > 0.8 * len(fives) > 20
    portrait = [row["english"] for row in knowledge.query("portrait", {"label": "5"}, "demo")]
    ending = " ".join(outcome.out.partition("The portrait of a 5:")[2].split())
    assert portrait and all(sentence in ending for sentence in portrait) and "kb " not in ending
    suggested = re.findall(r"^  kb (.*--model demo.*)$", outcome.out, re.MULTILINE)
    assert suggested
    for command in suggested:
        assert kb(*shlex.split(command)).code == 0
