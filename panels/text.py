"""Wrapped text, which Blender's labels cannot do."""

import textwrap

from bpy.types import Context, UILayout

#: A letter's width, and the width that a box and an icon take, at an interface scale of 1.
LETTER_PX, INDENT_PX = 6.2, 85


def paragraph(layout: UILayout, context: Context, text: str, icon: str) -> None:
    """`text` in a box, with each of its lines wrapped to the region."""
    letters = max(int((context.region.width / context.preferences.system.ui_scale - INDENT_PX) / LETTER_PX), 12)
    column = layout.box().column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(line for part in text.splitlines() for line in textwrap.wrap(part, letters)):
        column.label(text=line, icon="BLANK1" if number else icon)
