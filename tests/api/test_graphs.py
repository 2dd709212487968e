import networkx as nx
import pytest

import topictrace


def test_the_lineage_has_every_topic_and_every_transition_between_two(result):
    graph = result.lineage()
    assert set(graph) == {f"{topic.topic}@{topic.window_start}" for topic in result.topics}
    edges = {
        (graph.nodes[old]["topic"], graph.nodes[new]["topic"], link["window_start"])
        for old, new, link in graph.edges(data=True)
    }
    assert edges == {
        (source, target, event.window_start)
        for event in result.events
        for source in event.sources
        for target in event.targets
    }
    assert nx.is_directed_acyclic_graph(graph)


def test_the_lineage_of_stories_joins_parents_to_children(result):
    graph = result.lineage(by_window=False)
    family = {(parent, topic.topic) for topic in result.topics for parent in topic.parents}
    assert set() < {(old, new) for old, new in family if old != new} <= set(graph.edges)
    assert sum(nx.get_node_attributes(graph, "posts").values()) == sum(
        topic.posts + topic.earlier_posts for topic in result.topics
    )


def test_a_word_graph_has_the_papers_npmi():
    texts = ["#fog #pier", "#fog #pier #ferry", "#ferry #cake", "#cake #tea"]
    posts = [{"text": text, "date": "2024-01-01T00:10:00Z"} for text in texts]
    result = topictrace.trace(posts, "1h", preset="paper", summaries=False)
    graph = result.word_graph("2024-01-01T00:59:59Z")
    # Two of four posts have both words, and no other has either: 1. Independent words have no edge.
    assert {frozenset(pair): weight for *pair, weight in graph.edges(data="weight")} == {
        frozenset(["#fog", "#pier"]): pytest.approx(1),
        frozenset(["#cake", "#tea"]): pytest.approx(0.5),
    }
    with pytest.raises(topictrace.TopictraceError, match="No window with posts"):
        result.word_graph("2024-01-01T01:00:00Z")


@pytest.mark.parametrize(
    ("write", "read"), [(nx.write_gexf, nx.read_gexf), (nx.write_graphml, nx.read_graphml)]
)
def test_graphs_survive_gephis_formats_whatever_the_posts_hold(posts, tmp_path, write, read):
    odd = [post | {"desk": "<a>\x00&"} for post in posts[:2500]]
    result = topictrace.trace(odd, "10m", group_by="desk", summaries=False)
    words = result.word_graph(result.topics[-1].window_start, group="<a>\x00&")
    for graph in (result.lineage(), result.lineage(by_window=False), words):
        write(graph, tmp_path / "graph")
        again = read(tmp_path / "graph")
        assert dict(again.nodes(data="label")) == dict(graph.nodes(data="label")) != {}
        assert again.size("weight") == pytest.approx(graph.size("weight"))
