import base64
import re
import warnings
from xml.etree import ElementTree

import numpy as np
from matplotlib.figure import Figure
from support import require

from wordshape import Clip, Result
from wordshape.evaluate import Evaluation, Outcome
from wordshape.report import picture, plot_confusions, plot_rejection, plot_speakers, style, write_evaluation

WORDS = ["<script>x</script>", "$a^$", "نعم", "はい", "हाँ"]


def evaluation():
    pairs = [(word, word, 0.9) for word in WORDS] + [(WORDS[0], WORDS[1], 0.6), ("other", WORDS[2], 0.3)]
    return Evaluation(
        tuple(
            Outcome(Clip(np.zeros(800), said, said), Result(heard, heard, sure, (), 0, 0.05), said in WORDS)
            for said, heard, sure in pairs
        ),
        "A protocol.",
    )


def test_plots_draw_on_the_axes_given_with_a_glyph_for_every_letter():
    require(all(map(style._family_with, "نはह")), "the Noto fonts are not installed")
    for plot in (plot_confusions, plot_speakers, plot_rejection):
        ax = Figure().add_subplot()
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            assert plot(evaluation(), ax) is ax and ax.get_xlabel() and ax.get_ylabel()
            ax.figure.draw_without_rendering()


def test_the_plots_show_the_outcomes():
    ax = plot_confusions(evaluation())
    words = [label.get_text() for label in ax.get_yticklabels()]
    assert ax.images[0].get_array()[words.index(WORDS[0]), words.index(WORDS[1])] == 1
    at_half = [line.get_ydata()[100] for line in plot_rejection(evaluation()).lines]
    np.testing.assert_allclose(at_half, [500 / 6, 100 / 6, 0])


def test_the_page_is_self_contained_and_words_stay_text(tmp_path):
    write_evaluation(evaluation(), tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and "نعم" in page
    assert page.count('src="data:audio/wav') == 2 and page.count('src="') == page.count('src="data:')


def test_a_control_character_leaves_the_charts_well_formed():
    word = "a\x01b\uffff"
    odd = Evaluation((Outcome(Clip(np.zeros(800), word, word), Result(word, word, 0.9, (), 0, 0.05), True),), "")
    for plot in (plot_confusions, plot_speakers):
        drawing = ElementTree.fromstring(base64.b64decode(picture(plot(odd), "")[0].partition(",")[2]))
        assert r"a\x01b\uffff" in "".join(drawing.itertext())


def test_the_page_leads_with_right_and_accepted_and_names_each_fault(tmp_path):
    cases = [("a", "a", "a")] * 3 + [("a", None, "a"), ("a", None, "b"), ("z", None, "a")] + [("z", "a", "a")] * 70
    outcomes = (
        Outcome(Clip(np.zeros(800), said), Result(word, best, 0.9 if word else 0.2, (), 0, 0.05), said != "z")
        for said, word, best in cases
    )
    write_evaluation(Evaluation(tuple(outcomes), ""), tmp_path / "r.html")
    text = " ".join(re.sub("<[^>]*>", " ", (tmp_path / "r.html").read_text("utf-8")).split())
    assert "Of clips Right and accepted 60.0 5 Closest word is right 80.0 5" in text and "let in 98.6 71" in text
    assert [text.count(fault) for fault in ("Right, turned away", "Wrong, turned away", "Untaught, let")] == [1, 1, 58]
