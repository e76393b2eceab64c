import pytest
from hassil import Intents, recognize
from hassil.sample import sample_intents

from wordshape.errors import GrammarError
from wordshape.grammar import Grammar
from wordshape.hmm.network import EMPTY

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
WORDS = (*DIGITS, "turn", "switch", "on", "off", "the", "light", "lights", "kitchen", "living room", "timer", "twenty")
YAML = """\
language: en
intents:
  TurnOn:
    data:
      - sentences:
          - "<turn> (on;[the] {room:area} light[s])"
        slots: {domain: light}
  Timer:
    data:
      - sentences: ["timer {minutes}"]
lists:
  room:
    values: [kitchen, {in: "living room", out: lounge}]
  minutes:
    range: {from: 20, to: 23, multiplier: 60}
expansion_rules:
  turn: "(turn|switch)"
"""


@pytest.fixture
def read(tmp_path):
    def grammar(text, words=WORDS, name="grammar.txt", encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding, newline="")
        return Grammar(tmp_path / name, words)

    return grammar


def sentences(grammar, words=WORDS):
    arcs = grammar.arcs().tolist()

    def onward(node):
        steps = [(target, [] if model == EMPTY else [words[model]]) for source, target, model in arcs if source == node]
        return [said + rest for target, said in steps for rest in onward(target)] if steps else [[]]

    return {" ".join(said) for said in onward(0)}


def test_the_graph_has_hassils_sentences_and_meanings(read, tmp_path):
    grammar = read(YAML)
    intents = Intents.from_files([tmp_path / "grammar.txt"])
    sampled = {" ".join(text.replace("-", " ").split()) for _, text in sample_intents(intents, language="en")}
    expected = {text for text in sampled if text.startswith(("turn", "switch"))}
    expected |= {"timer twenty", "timer twenty one", "timer twenty two", "timer twenty three"}
    assert sentences(grammar) == expected and len(expected) == 36
    for text in expected:
        theirs = recognize(text, intents)
        assert grammar.meaning(text) == (theirs.intent.name, {name: one.value for name, one in theirs.entities.items()})
    assert grammar.meaning("turn on") is None


def test_a_taught_phrase_stands_for_its_words(read):
    words = ("Lights on", "lights_off", "now")
    assert sentences(read("lights (on|off) [now]", words), words) == {
        *("Lights on", "Lights on now", "lights_off", "lights_off now")
    }


def test_text_as_people_save_it(read):
    grammar = read("# mine\r\n\r\nTurn on the light, twenty!\r\n[timer]\r\n", encoding="utf-16")
    assert sentences(grammar) == {"turn on the light twenty", "timer"}


def test_on_and_off_are_words_in_yaml(read):
    text = "intents:\n A:\n  data:\n  - sentences: ['turn {state}']\nlists:\n state:\n  values: [on, off]\n"
    assert read(text).meaning("turn off") == ("A", {"state": "off"})


def test_contexts_and_skip_words(read):
    text = (
        "skip_words: [switch, kindly]\nintents:\n A:\n  data:\n  - sentences: ['{name}']\n"
        "    requires_context: {domain: light}\nlists:\n name:\n  values:\n"
        "  - {in: 'light[s]', context: {domain: light}}\n  - {in: fan, context: {domain: fan}}\n"
    )
    assert len(sentences(grammar := read(text))) == 8
    assert grammar.meaning("switch lights") == ("A", {"name": "lights"})


def test_scripts_without_spaces_and_numbers_taught_as_digits(read):
    words = ("打开", "灯", "1", "2")
    grammar = read("打开[灯]{1..2:n}", words)
    assert len(sentences(grammar, words)) == 4 and grammar.meaning("打开 灯 2").slots == {"n": 2}


def test_a_trillion_sentences_cost_their_size(read):
    grammar = read(" ".join(f"{{0..9:d{place}}}" for place in range(12)))
    assert len(grammar.arcs()) == 120
    assert list(grammar.meaning(" ".join(["nine", "two"] * 6)).slots.values()) == [9, 2] * 6


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("turn on\nturn (on|off the light", "line 2: the brackets"),
        ("turn on ]", "line 1: the brackets"),
        ("turn ()", "line 1: the brackets"),
        ("turn on\n\nturn on the fan[s]", 'line 3: the model has no word "fan".*\n.*"fans"'),
        ("turn on\nthe living", 'line 2: the model has no word "living"'),
        ("timer {9..10:n}", 'no word "ten"'),
        ("timer {0..999999:n}", "limit for a range"),
        ("turn <it>", "line 1: there is no rule <it>"),
        ("turn {it}", "line 1: there is no list {it}"),
        ("# nothing", "no sentence"),
        ("(" * 60 + "on" + ")" * 60, "nest more than 50"),
        ("(" * 2000 + "on" + ")" * 2000, "nest more than 50"),
        ("(" + ";".join(["on"] * 40) + ")", "over the limit"),
        (YAML.replace("switch)", "<turn>)"), "line 17: .* cannot use itself"),
        (YAML.replace("[kitchen", "[attic"), 'line 13: the model has no word "attic"'),
        (YAML.replace("range: {from: 20, to: 23, multiplier: 60}", "wildcard: true"), "line 10: .*wildcard"),
        (YAML.replace("Timer:", "TurnOn:"), 'line 8: .*"TurnOn" is given twice'),
        (YAML.replace('["timer {minutes}"]', "timer"), 'line 10: "sentences" must be a list'),
        (YAML.replace('"<turn> (on;[the] {room:area} light[s])"', "[the] light"), "line 6: this is not valid YAML"),
    ],
    ids=lambda value: value[:24],
)
def test_a_fault_is_named_with_its_line(read, text, message):
    with pytest.raises(GrammarError, match=message):
        read(text).arcs()
