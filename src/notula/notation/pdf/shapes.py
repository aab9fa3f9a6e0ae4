"""SVG's geometry as the operators of a PDF page."""

import re
from collections.abc import Iterator

from lxml import etree

Point = complex  # x and y

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
_COMMAND = re.compile(r"([MLHVCSQTZmlhvcsqtz])([^MLHVCSQTZmlhvcsqtz]*)")
_ARGUMENTS = {"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2}
_KAPPA = 0.5523  # how far along its tangents the control points of a quarter circle lie


def numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def _operator(name: str, *points: Point) -> str:
    return " ".join(f"{round(point.real, 2):g} {round(point.imag, 2):g}" for point in points) + f" {name}"


class Pen:
    """Collects an outline."""

    def __init__(self) -> None:
        self.operators: list[str] = []
        self.start = self.now = 0j

    def move(self, point: Point) -> None:
        self.operators.append(_operator("m", point))
        self.start = self.now = point

    def line(self, point: Point) -> None:
        self.operators.append(_operator("l", point))
        self.now = point

    def cubic(self, first: Point, second: Point, point: Point) -> None:
        self.operators.append(_operator("c", first, second, point))
        self.now = point

    def quadratic(self, control: Point, point: Point) -> None:
        self.cubic((self.now + 2 * control) / 3, (point + 2 * control) / 3, point)

    def close(self) -> None:
        self.operators.append("h")
        self.now = self.start

    def __str__(self) -> str:
        return " ".join(self.operators)


def path_outline(data: str) -> str:
    """Of a `d` attribute. Verovio draws no arcs."""
    pen, control = Pen(), 0j  # the last control point, which S and T mirror
    for letter, values in _steps(data):
        command, origin = letter.upper(), pen.now if letter.islower() else 0j
        points = [origin + complex(x, y) for x, y in zip(values[::2], values[1::2], strict=False)]
        if command in "ST":
            points.insert(0, 2 * pen.now - control)
        match command:
            case "M":
                pen.move(*points)
            case "L":
                pen.line(*points)
            case "H":
                pen.line(complex(origin.real + values[0], pen.now.imag))
            case "V":
                pen.line(complex(pen.now.real, origin.imag + values[0]))
            case "C" | "S":
                pen.cubic(*points)
            case "Q" | "T":
                pen.quadratic(*points)
            case "Z":
                pen.close()
        control = points[-2] if command in "CSQT" else pen.now
    return str(pen)


def _steps(data: str) -> Iterator[tuple[str, list[float]]]:
    """A command's letter holds for all the numbers up to the next; after a move, they are lines."""
    for letter, text in _COMMAND.findall(data):
        if letter in "Zz":
            yield letter, []
            continue
        values, count = numbers(text), _ARGUMENTS[letter.upper()]
        for start in range(0, len(values) - count + 1, count):
            yield letter, values[start : start + count]
            letter = {"M": "L", "m": "l"}.get(letter, letter)


def outline(tag: str, element: etree._Element) -> str:
    """Of a path, polygon, polyline, rectangle or ellipse."""

    def value(name: str) -> float:
        return float(element.get(name, "0"))

    if tag == "path":
        return path_outline(element.get("d", ""))
    if tag == "rect":
        return f"{value('x'):g} {value('y'):g} {value('width'):g} {value('height'):g} re"
    if tag == "ellipse":
        return _ellipse(complex(value("cx"), value("cy")), value("rx"), value("ry"))
    return path_outline(f"M{element.get('points')}{'Z' if tag == 'polygon' else ''}")


def _ellipse(centre: Point, across: float, down: float) -> str:
    pen, radii = Pen(), [across, 1j * down, -across, -1j * down]
    pen.move(centre + across)
    for here, there in zip(radii, [*radii[1:], across], strict=True):
        pen.cubic(centre + here + _KAPPA * there, centre + there + _KAPPA * here, centre + there)
    return str(pen)


def _rotation(degrees: float) -> str:
    turn = 1j ** (degrees / 90)
    return f"{turn.real:.6f} {turn.imag:.6f} {-turn.imag:.6f} {turn.real:.6f} 0 0 cm"


def transform(text: str) -> str:
    """Of a `transform` attribute."""
    operators = []
    for name, arguments in re.findall(r"(\w+)\(([^)]*)\)", text):
        values = numbers(arguments)
        if name == "translate":
            operators.append(f"1 0 0 1 {values[0]:g} {sum(values[1:]):g} cm")
        elif name == "scale":
            operators.append(f"{values[0]:f} 0 0 {values[-1]:f} 0 0 cm")
        elif name == "rotate":
            x, y = values[1:] or (0, 0)
            operators += [f"1 0 0 1 {x:g} {y:g} cm", _rotation(values[0]), f"1 0 0 1 {-x:g} {-y:g} cm"]
    return " ".join(operators)
