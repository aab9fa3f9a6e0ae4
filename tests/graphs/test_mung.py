import numpy as np
import pytest
from lxml import etree
from mung_pages import made_up_page

from notula.errors import InputError
from notula.graphs.shapes import spines_of, staff_space
from notula.notation.mung import Document, Node, read_mung, runs_of


def node(number=1, kind="stem", box="<Top>5</Top><Left>6</Left><Width>2</Width><Height>3</Height>", more=""):
    return f"<Node><Id>{number}</Id><ClassName>{kind}</ClassName>{box}{more}</Node>"


def saved(tmp_path, *nodes):
    (path := tmp_path / "page.xml").write_text(f"<Nodes>{''.join(nodes)}</Nodes>", "utf-8")
    return path


@pytest.mark.parametrize("seed", range(8))
def test_any_mask_survives_writing_and_the_mung_package_agrees(tmp_path, seed):
    io = pytest.importorskip("mung.io")
    rng = np.random.default_rng(seed)
    masks = [rng.random(rng.integers(1, 9, 2)) < share for share in (0, 1, 0.5, rng.random())]
    nodes = [
        Node(i, "beam", (3, 4, 3 + m.shape[1], 4 + m.shape[0]), runs_of(m), [(i + 1) % 4], 0.5)
        for i, m in enumerate(masks)
    ]
    Document("a < b", nodes).write(tmp_path / "page.xml")
    ours, theirs = read_mung(tmp_path / "page.xml").nodes, io.read_nodes_from_file(str(tmp_path / "page.xml"))
    for i, mask in enumerate(masks):
        assert np.array_equal(ours[i].mask, mask) and np.array_equal(theirs[i].mask, mask)
        assert (ours[i].targets, theirs[i].outlinks, theirs[i].inlinks) == ([(i + 1) % 4], [(i + 1) % 4], [(i - 1) % 4])


def test_writing_changes_nothing_but_the_edges(tmp_path):
    data = '<Data><DataItem key="precedence_outlinks" type="list[int]">2</DataItem></Data>'
    document = read_mung(
        saved(tmp_path, "<!-- checked -->", node(1, more=f"<Mask>1:6</Mask>{data}"), node(2, "własny"))
    )
    document.nodes[0].targets = [2]
    document.write(tmp_path / "out.xml")
    comment, first, second = etree.parse(tmp_path / "out.xml").getroot()
    assert comment.text == " checked "
    assert [child.tag for child in first][-3:] == ["Mask", "Outlinks", "Data"]
    assert (first.findtext("Mask"), first.findtext("Data/DataItem")) == ("1:6", "2")
    assert (second.findtext("ClassName"), second.findtext("Inlinks")) == ("własny", "1")


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        (["<Node>"], "not well-formed XML"),
        ([node(7, more="<Outlinks>9</Outlinks>")], "node 7: an edge to node 9"),
        ([node(7, more="<Inlinks>9</Inlinks>")], "node 7: an edge from node 9"),
        ([node(7), node(7)], "node 7: another node has the same Id"),
        ([node(7).replace(">2<", ">-2<")], "node 7: its box is negative"),
        ([node(7).replace(">5<", ">-5<")], "node 7: its box is negative"),
        ([node(7).replace(">5<", ">1e9<")], "node 7: its box reaches past"),
        ([node(7).replace(">5<", ">nan<")], "node 7: its Top holds 'nan'"),
        ([node(7, box="")], "node 7: it has no Left"),
        ([node(7, kind="")], "node 7: it has no ClassName"),
        ([node("")], "the node on line 1: it has no Id"),
        ([node(7, more="<Mask>0:1 1:999999999999</Mask>")], "node 7: its Mask does not fit"),
        ([node(7, more="<Mask>0:1 one</Mask>")], "node 7: its Mask cannot be read"),
    ],
)
def test_a_fault_is_named_with_its_file_and_node(tmp_path, nodes, cause):
    with pytest.raises(InputError, match=f"page.xml: {cause}"):
        read_mung(saved(tmp_path, *nodes))


def test_the_earliest_spelling_is_read(tmp_path):
    early = node(1, "notehead-full", more="<Mask>0 1 1 0 0 1</Mask>").replace("ClassName", "MLClassName")
    (tmp_path / "v1.xml").write_text(
        f"<CropObjectList><CropObjects>{early.replace('Node', 'CropObject')}</CropObjects></CropObjectList>"
    )
    (head,) = read_mung(tmp_path / "v1.xml").nodes
    assert (head.kind, head.mask.tolist()) == ("noteheadFull", [[0, 1], [1, 0], [0, 1]])


def test_a_spine_follows_its_stroke():
    falling = Node(0, "beam", (100, 50, 200, 150), runs_of(abs(np.subtract(*np.indices((100, 100)))) < 3))
    rising = Node(1, "stem", (100, 50, 200, 150), runs_of(falling.mask[::-1]))
    along = np.linspace(0, 100, 5)
    assert np.allclose(
        spines_of([falling, rising]), [np.c_[100 + along, 50 + along], np.c_[200 - along, 50 + along]], atol=5
    )


def test_a_tilt_does_not_change_the_staff_space():
    nodes = made_up_page()[0].nodes
    tilted = [Node(n.id, n.kind, (*n.box[:3], n.box[3] + (n.box[2] - n.box[0]) // 20)) for n in nodes]
    assert staff_space(tilted) == staff_space(nodes) == pytest.approx(28, abs=1)


def test_made_up_pages_are_valid(tmp_path):
    document = made_up_page()[0]
    document.write(tmp_path / "page.xml")
    assert read_mung(tmp_path / "page.xml").edges == document.edges
