from tests.importer.desk import note


def test_a_note_cannot_control_the_terminal(desk):
    name = "[red]\x1b[2J\n.md"
    desk.write(name, note("\x1b]0;Titel\x07"))
    desk.scan()
    printed = desk.cli("list").stdout + desk.cli("preview", name).stdout
    assert "[red]\\x1b[2J\\n.md" in printed
    assert not {"\x1b", "\x07"} & set(printed)
