import json
import logging
import socket
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ODD_LABEL, contents

from kb import KbError
from kb.store.database import FORMAT, Database


def test_an_unreachable_server(kb, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", f"bolt://127.0.0.1:{closed.getsockname()[1]}")
        assert kb("dataset", "list").failed_with("cannot reach Neo4j at bolt://127.0.0.1")


@pytest.mark.parametrize("uri", ["127.0.0.1:1", "http://127.0.0.1:1", "bolt://me:secret@127.0.0.1:1"])
def test_a_malformed_address_shows_no_password(kb, monkeypatch, uri):
    monkeypatch.setenv("NEO4J_URI", uri)
    outcome = kb("dataset", "list")
    assert outcome.failed_with("NEO4J_URI must look like")
    assert "secret" not in outcome.err


def test_a_wrong_password(kb, knowledge, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not the password")
    assert kb("ingest", "bundled", "--name", "x").failed_with("refused the password")
    assert contents(knowledge) == {}


def test_an_unknown_database(kb, knowledge, monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "elsewhere")
    assert kb("dataset", "list").failed_with("elsewhere")


def test_a_newer_format_is_refused_and_left_alone(kb, knowledge):
    knowledge.query(f"CREATE (:KnowledgeBase {{kb_id: 'stroke-kb', format: {FORMAT + 1}}})", write=True)
    assert kb("ingest", "bundled", "--name", "x").failed_with(f"format {FORMAT + 1}")
    assert contents(knowledge) == {"KnowledgeBase": 1}


@pytest.mark.parametrize(
    "query",
    [
        "CREATE (:Note)",
        "CALL () { CREATE (:Note) } IN TRANSACTIONS",
        "CREATE INDEX FOR (n:Note) ON n.x",
        "CALL db.createLabel('Note')",
    ],
)
def test_query_refuses_writes(kb, knowledge, query):
    assert kb("query", query).failed_with("--write")
    assert contents(knowledge) == {}


def test_query_writes_when_asked(kb, knowledge):
    assert "1 nodes created" in kb("query", "CREATE (:Note)", "--write").err
    assert contents(knowledge) == {"Note": 1}


def test_a_cypher_error_has_its_position(kb, knowledge):
    assert kb("query", "MATCH (n)\nRETRUN n").failed_with("line 2, column 1")


def test_a_query_cannot_read_files(kb, knowledge):
    assert kb("query", "LOAD CSV FROM 'file:///any.csv' AS row RETURN row").failed_with(
        "Cannot load from URL"
    )


def test_parameters_keep_their_types_and_text_stays_text(kb, knowledge):
    query = ("query", "RETURN $label AS label, $other AS other, $count + 1 AS count", "--param", "count=2")
    outcome = kb(*query, "--param", "label=007", "--param", f"other={ODD_LABEL}", "--format", "jsonl")
    assert json.loads(outcome.out) == {"label": "007", "other": ODD_LABEL, "count": 3}
    assert (
        kb(*query, "--param", "label==1+1", "--param", "other=-5", "--format", "csv").out
        == "label,other,count\n'=1+1,-5,3\n"
    )
    assert "[red]x\\x1b" in kb(*query, "--param", "label=[red]x\x1b", "--param", "other=").out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["identifys"], "choose from"),
        (["identifies"], "needs the parameter label"),
        (["identifies", "--param", "label"], "KEY=VALUE"),
        (["identifies", "--param", "lable=5"], "no parameter 'lable'"),
        (["identifies", "--param", "label=5", "--param", "limit=few"], "type integer"),
    ],
)
def test_wrong_usage_changes_nothing(kb, knowledge, arguments, cause):
    assert kb("query", *arguments).failed_with(cause, code=2)
    assert contents(knowledge) == {}


def cut_connections(knowledge):
    """Have the test's server drop every connection but the one that asks."""
    with closing(Database.open()) as other:
        (own,) = other.read(
            "SHOW TRANSACTIONS YIELD connectionId, currentQuery WHERE currentQuery STARTS WITH 'SHOW'"
        )
        cut = other.read(
            "CALL dbms.listConnections() YIELD connectionId AS id WHERE id <> $own "
            "CALL dbms.killConnection(id) YIELD message RETURN message",
            own=own["connectionId"],
        )
    assert cut


def test_a_read_outlives_a_lost_connection(knowledge):
    cut_connections(knowledge)
    assert knowledge.query("RETURN 7 AS n").rows == [{"n": 7}]
    cut_connections(knowledge)
    assert knowledge.stream("RETURN 7 AS n", lambda _, rows: list(rows)) == [{"n": 7}]


def test_a_stream_that_is_cut_repeats_no_row(knowledge):
    taken = []

    def take(_, rows):
        taken.append(next(rows)["n"])
        cut_connections(knowledge)
        taken.extend(row["n"] for row in rows)

    with pytest.raises(KbError, match="incomplete"):
        knowledge.stream("UNWIND range(1, 5000) AS n RETURN n", take)
    assert taken == list(range(1, 1001))


def test_a_read_waits_for_our_last_write(knowledge, caplog):
    with caplog.at_level(logging.DEBUG, "neo4j"):
        knowledge.database.write("CREATE (:Note)")
        knowledge.database.read("RETURN 1")
    *_, written, _ = (
        line.partition("'bookmark': ")[2].split("'")[1] for line in caplog.messages if "'bookmark': " in line
    )
    assert written in [line for line in caplog.messages if "C: BEGIN" in line][-1]


@pytest.mark.parametrize(("form", "first"), [("csv", "n"), ("jsonl", '{"n": 0}')])
def test_rows_are_printed_before_the_query_ends(kb, knowledge, form, first):
    outcome = kb("query", "UNWIND range(3000, 0, -1) AS i RETURN 1 / i AS n", "--format", form)
    assert outcome.code == 1 and "by zero" in outcome.err
    assert outcome.out.splitlines()[0] == first and len(outcome.out.splitlines()) >= 2000


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**62), 2**62) | st.floats(allow_nan=False),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text("a`$ ", min_size=1), inner, max_size=2)
    ),
    max_leaves=4,
)


@settings(max_examples=25)
@given(st.lists(st.sampled_from([*"'\"\\$;\né😀", "u0041", "//", "$value"])).map("".join), VALUES)
def test_a_shown_query_gives_the_same_rows(knowledge, label, value):
    query = "RETURN $label AS label, /* it's */ $value AS `$label`, '$value' AS text // $other"
    given_ = {"label": label, "value": value}
    assert knowledge.database.read(knowledge.script(query, given_)) == [
        {"label": label, "$label": value, "text": "$value"}
    ]


def test_show_keeps_tabs_and_names_a_missing_parameter(kb, knowledge):
    assert kb("query", "RETURN\t$n;", "--param", "n=2", "--show").out == "RETURN\t2;\n"
    assert kb("query", "RETURN $n", "--show").failed_with("needs the parameter n", code=2)


def test_a_table_replaces_only_its_own_file_unless_forced(knowledge, tmp_path):
    (query := tmp_path / "one.cypher").write_text("RETURN 1 AS n")
    (notes := tmp_path / "notes.csv").write_text("mine")
    table = knowledge.query(str(query))
    with pytest.raises(KbError, match="already exists"):
        table.save(notes)
    with pytest.raises(KbError, match="is an input"):
        table.save(query, force=True)
    assert (notes.read_text(), query.read_text()) == ("mine", "RETURN 1 AS n")
    table.save(notes, force=True)
    knowledge.query("RETURN 2 AS n").save(notes)
    assert notes.read_text() == "n\n2\n"
