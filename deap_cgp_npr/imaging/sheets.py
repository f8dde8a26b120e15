"""Several pictures on one sheet, with captions."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont

_COLUMNS, _MARGIN, _LABEL_HEIGHT = 4, 14, 44


def sheet(pictures: Sequence[Image.Image], labels: Sequence[tuple[str, str]]) -> Image.Image:
    """Return the pictures in rows, each above a title and a line of detail."""
    fonts = ImageFont.load_default(16), ImageFont.load_default(12)
    lengths = [font.getlength(text) for label in labels for font, text in zip(fonts, label, strict=True)]
    width = max(pictures[0].width, round(max(lengths))) + _MARGIN
    height = pictures[0].height + _LABEL_HEIGHT + _MARGIN
    columns, rows = min(_COLUMNS, len(pictures)), -(-len(pictures) // _COLUMNS)
    page = Image.new("RGB", (columns * width + _MARGIN, rows * height + _MARGIN), "white")
    pen = ImageDraw.Draw(page)
    for index, (picture, (title, detail)) in enumerate(zip(pictures, labels, strict=True)):
        left, top = _MARGIN + index % columns * width, _MARGIN + index // columns * height
        page.paste(picture, (left, top))
        pen.text((left, top + picture.height + 5), title, "black", fonts[0])
        pen.text((left, top + picture.height + 26), detail, "dimgray", fonts[1])
    return page
