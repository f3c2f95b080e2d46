from gateway.search.snippets import snippet


def test_a_bar_is_markup_only_in_a_table():
    text = "ps aux | grep x\n  | wc 2**3\n\n| # | [[A|v]] |\n|---|---|\n| 1 | 2 |"
    assert snippet(text, ["grep"]).text == "ps aux | grep x | wc 2**3 # v 1 2"
