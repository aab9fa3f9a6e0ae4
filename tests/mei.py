"""Lines of music on one staff, as MEI, for the signs that kern lacks."""

NOTES = "".join(f'<note pname="{name}" oct="5" dur="4"/>' for name in "cdef")
REPEAT, SLASH = "<mRpt/>", "<beatRpt/>"


def mei(*lines, metre=(4, 4), clef='clef.shape="G" clef.line="2"', staff_lines=5):
    """Each line is a list of bars."""
    bar = '<measure><staff n="1"><layer n="1">{}</layer></staff></measure>'
    music = "<sb/>".join("".join(map(bar.format, line)) for line in lines)
    staff = f'<staffDef n="1" lines="{staff_lines}" {clef} meter.count="{metre[0]}" meter.unit="{metre[1]}"/>'
    score = f"<score><scoreDef><staffGrp>{staff}</staffGrp></scoreDef><section>{music}</section></score>"
    start = '<mei xmlns="http://www.music-encoding.org/ns/mei" meiversion="5.0">'
    return f"{start}<music><body><mdiv>{score}</mdiv></body></music></mei>"


LINES = {"breaks": "line", "minLastJustification": 0}
