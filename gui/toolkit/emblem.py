"""The application's icon: a worker who lifts a box with a straight back."""

from PIL import Image, ImageDraw

_DRAWN = 1024
_LIMBS = (
    [(470, 350), (330, 570)], [(330, 570), (500, 660), (420, 830), (500, 830)], [(460, 380), (560, 510), (650, 540)],
)  # fmt: skip


def emblem(pixels: int) -> Image.Image:
    """Return it as a square RGBA picture."""
    picture = Image.new("RGBA", (_DRAWN, _DRAWN))
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((48, 48, 976, 976), 200, "#1f62c9")
    pen.rounded_rectangle((620, 440, 830, 630), 20, "#f5a94a")
    pen.ellipse((467, 157, 623, 313), "white")
    for points, width in zip(_LIMBS, (132, 92, 68), strict=True):
        pen.line(points, "white", width)
        for x, y in points:
            pen.ellipse((x - width / 2, y - width / 2, x + width / 2, y + width / 2), "white")
    return picture.resize((pixels, pixels), Image.Resampling.BOX)
