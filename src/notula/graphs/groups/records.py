"""Note groups as JSON."""

import json
from typing import Any

from notula.graphs.groups.graph import CLASSES, GroupGraph
from notula.graphs.groups.prediction import Prediction
from notula.versions import StoredFormat

NOTE_GROUP = StoredFormat("note group", version=1, name="notula-note-group")


def record(image: str, graph: GroupGraph) -> dict[str, Any]:
    fields = {
        "image": image,
        "multiset": {name: graph.nodes.count(name) for name in CLASSES if name in graph.nodes},
        "nodes": [{"id": i, "class": name} for i, name in enumerate(graph.nodes)],
        "edges": [{"source": source, "target": target} for source, target in sorted(graph.edges)],
    }
    return NOTE_GROUP.stamp(fields)


def predicted_record(image: str, prediction: Prediction) -> dict[str, Any]:
    result = record(image, prediction.graph)
    for node in result["nodes"]:
        node["probability"] = round(prediction.node_chances.item(node["id"]), 3)
    for edge in result["edges"]:
        edge["probability"] = round(prediction.edge_chances.item(edge["source"], edge["target"]), 3)
    return result | {"agreement": prediction.agreement}


def as_line(result: dict[str, Any]) -> bytes:
    return json.dumps(result).encode() + b"\n"
