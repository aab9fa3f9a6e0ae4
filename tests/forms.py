"""The forms in which people bring a page. Each takes grey pixels and a folder, and returns a file."""

import cv2
import numpy as np
import pypdfium2
from PIL import Image


def saved(name, convert=lambda image: image, **options):
    def form(page, folder):
        convert(Image.fromarray(page)).save(folder / name, **options)
        return folder / name

    return form


def turned(degrees):
    return saved(f"turned{degrees}.png", lambda image: image.rotate(degrees, Image.BICUBIC, True, fillcolor=255))


def exif_rotated(page, folder):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved("exif.jpg", lambda image: image.rotate(90, expand=True), exif=exif, quality=90)(page, folder)


def transparent(image):
    return Image.merge("RGBA", [Image.new("L", image.size, 0)] * 3 + [image.point(lambda value: 255 - value)])


def pdf_of_size(inches):
    def form(page, folder):
        return saved(f"{inches}in.pdf", resolution=len(page) / inches, quality=90)(page, folder)

    return form


def rotated_pdf(page, folder):
    pdf = pypdfium2.PdfDocument(pdf_of_size(11)(page, folder))
    pdf[0].set_rotation(270)
    pdf.save(folder / "rotated.pdf")
    return folder / "rotated.pdf"


def photo(page, folder):
    """Taken at an angle, of a curled page on a wooden table, with a shadow across it."""
    rng, (height, width) = np.random.default_rng(0), page.shape
    x, y = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    curl = 0.018 * width * np.exp(-5 * x / width) * (1.5 - 2 * y / height)
    paper = cv2.remap(page, x, y - curl, cv2.INTER_CUBIC, borderValue=255) * 0.72 + 45
    corners = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)]) * (width, height)
    seen = np.float32([(0.16, 0.1), (1.08, 0.125), (1.14, 1.14), (0.07, 1.12)]) * (width, height)
    size = int(1.22 * width), int(1.22 * height)
    table = 85 + 25 * cv2.resize(rng.standard_normal((size[1] // 6, 9)), size, interpolation=cv2.INTER_CUBIC)
    warp = cv2.getPerspectiveTransform(np.float32(corners), np.float32(seen))
    image = cv2.warpPerspective(paper, warp, size, table, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)
    across = np.linspace(-1, 1, size[0]) + np.linspace(-0.6, 0.6, size[1])[:, None]
    image = cv2.GaussianBlur(image * (0.75 - 0.25 * np.tanh(12 * across)), (0, 0), 0.7)
    image = (image + rng.normal(0, 2.5, image.shape)).clip(0, 255).astype(np.uint8)
    return saved("photo.jpg", quality=80)(image, folder)


def with_space(wanted, space):
    def resize(image):
        return image.resize([round(side * wanted / space) for side in image.size], Image.LANCZOS)

    return saved(f"space{wanted}.png", resize, compress_level=1)


def forms(space):
    """`space` is the page's staff space in pixels."""
    return {
        "photo": photo,
        "sideways": turned(90),
        "sideways the other way": turned(270),
        "upside down": turned(180),
        "skewed by 10 degrees": turned(10),
        "skewed by -10 degrees": turned(-10),
        "EXIF rotation": exif_rotated,
        "AVIF": saved("page.avif", quality=70, speed=10),
        "WebP": saved("page.webp", quality=80, method=0),
        "transparent": saved("clear.png", transparent),
        "16-bit": saved("deep.png", lambda image: Image.fromarray(np.asarray(image).astype(np.uint16) * 257)),
        "CMYK": saved("cmyk.jpg", lambda image: image.convert("CMYK"), quality=90),
        "white on black": saved("negative.png", lambda image: image.point(lambda value: 255 - value)),
        "6 px spaces": with_space(6, space),
        "60 px spaces": with_space(60, space),
        "PDF an inch high": pdf_of_size(1),
        "PDF 190 inches high": pdf_of_size(190),
        "PDF stored sideways": rotated_pdf,
    }
