import math
from xml.etree import ElementTree

from gensim_pmivec.evaluation import Comparison, Report, Score

GOOD = Score("spearman", 0.5, 0.25, 0.75, 1200, 1500, word_coverage=0.9)
POOR = Score("spearman", math.nan, math.nan, math.nan, 1, 9, word_coverage=0.1)


def view(value):
    """The rows and the notes that a notebook shows."""
    root = ElementTree.fromstring(value._repr_html_())
    assert {element.tag for element in root.iter()} <= {"div", "table", "tr", "th", "td", "p"}
    assert "tex2jax_ignore" in root.get("class")
    return [[cell.text for cell in row] for row in root.iter("tr")], [note.text for note in root.iter("p")]


def test_a_report_shows_its_table_and_notes_with_names_as_text():
    name = "<script>alert('$a & b$')</script>"
    report = Report({"good\x1b": GOOD, name: POOR, "a": POOR, "b": POOR}, dict.fromkeys("ab", "<b>Gone."))
    rows, notes = view(report)
    assert rows == [
        ["Test", "Score", "95% interval", "Items scored", "Words known"],
        ["good\\x1b", "0.500", "0.250 to 0.750", "1,200 of 1,500", "90.0%"],
        [name, "-", "-", "1 of 9", "10.0%"],
    ]
    assert notes == str(report).split("\n\n")[1].splitlines()
    assert notes[0].startswith(name) and notes[1:] == ["<b>Gone."]
    assert view(Report({"a": POOR}, {"a": "Gone."})) == ([], ["Gone."])


def test_scores_and_comparisons_show_as_tables():
    difference = Score("spearman", -0.1, -0.3, 0.1, 7, 9)
    assert view(difference)[0][1] == ["spearman", "-0.100", "-0.300 to 0.100", "7 of 9"]
    rows, _ = view(Comparison(GOOD, POOR, difference))
    assert [row[:2] for row in rows[1:]] == [
        ["first, spearman", "0.500"],
        ["second, spearman", "-"],
        ["difference, spearman", "-0.100"],
    ]
