"""Draws the provider requests as an SVG: one panel for each scenario."""

from html import escape

from benchmarks.imports.race import Results
from benchmarks.imports.tally import Tally

WIDTH, LEFT, BAR_WIDTH = 850, 200, 450
ROW, BAR, PANEL_GAP, TOP = 24, 16, 38, 78
COLOURS = {"counted against the quota": "#2a6fb0", "refused for passing a limit": "#e08a1e"}
_STYLE = """<style>
text { font: 13px system-ui, sans-serif; fill: #1f2328 }
.title { font-size: 16px; font-weight: 600 } .strong { font-weight: 600 }
.lost { fill: #b3261e; font-weight: 600 } .quiet { fill: #59636e }
</style>"""


def _text(x: float, y: float, text: str, style: str = "", anchor: str = "start") -> str:
    place = f'x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"'
    return f'<text {place} class="{style}">{escape(text)}</text>'


def _box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def _row(y: int, name: str, tally: Tally, documents: int, scale: float) -> list[str]:
    taken, refused = (tally.requests - tally.refused) * scale, tally.refused * scale
    colours, baseline = list(COLOURS.values()), y + BAR - 3
    landed_style = "quiet" if tally.landed == documents else "lost"
    return [
        _text(LEFT - 10, baseline, name, anchor="end"),
        _box(LEFT, y, taken, BAR, colours[0]),
        _box(LEFT + taken, y, refused, BAR, colours[1]),
        _text(LEFT + taken + refused + 6, baseline, f"{tally.requests:,}"),
        _text(WIDTH - 16, baseline, f"{tally.landed} of {documents} landed", landed_style, "end"),
    ]


def chart(results: Results, documents: int) -> str:
    title = f"Requests to import {documents} documents (simulated provider)"
    shapes, x = [_text(16, 28, title, "title")], 16
    for meaning, colour in COLOURS.items():
        shapes += [_box(x, 42, 12, 12, colour), _text(x + 18, 53, meaning)]
        x += 44 + 7 * len(meaning)
    longest = max(tally.requests for tallies in results.values() for tally in tallies.values())
    y = TOP
    for scenario, tallies in results.items():
        shapes.append(_text(16, y + 10, scenario.name.capitalize(), "strong"))
        y += PANEL_GAP // 2
        for contender, tally in tallies.items():
            shapes += _row(y, contender.name, tally, documents, BAR_WIDTH / longest)
            y += ROW
        y += PANEL_GAP // 2
    size = f'viewBox="0 0 {WIDTH} {y}" width="{WIDTH}" height="{y}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} role="img"><title>{title}</title>'
    return "\n".join([head, _STYLE, _box(0, 0, WIDTH, y, "#fff"), *shapes, "</svg>\n"])
