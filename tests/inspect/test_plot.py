import numpy as np
import pytest

import gridfast
from gridfast import generate

Figure = pytest.importorskip("matplotlib.figure").Figure


def drawn(labels):
    ax = Figure().subplots()
    assert gridfast.plot(labels, ax) is ax
    return ax, np.asarray(ax.images[0].get_array()).astype(int)


@pytest.mark.parametrize(
    "labels",
    [
        gridfast.fill_triangle(generate.diagonal(200, rng=0)),
        gridfast.assemble(generate.links(60, rng=0)) * np.int64(2**40),
        gridfast.snake_cut(generate.weights(60, rng=0), 300),
    ],
)
def test_neighbouring_regions_differ_clearly(labels):
    ax, image = drawn(labels)
    assert not ax.texts
    for cells, colours in ((labels, image), (labels.T, image.swapaxes(0, 1))):
        distance = np.linalg.norm(colours[1:] - colours[:-1], axis=-1)
        assert distance[cells[1:] != cells[:-1]].min() > 40
        assert not distance[cells[1:] == cells[:-1]].any()


def test_a_small_grid_shows_its_numbers_and_leaves_holes_white():
    ax, image = drawn([[12, 0], [-1, 3]])
    assert [(t.get_position(), t.get_text()) for t in ax.texts] == [((0, 0), "12"), ((1, 1), "3")]
    assert (image == 255).all(axis=-1).tolist() == [[False, True], [True, False]]


def test_ax_must_be_axes():
    with pytest.raises(TypeError, match="not str"):
        gridfast.plot([[1]], "picture.png")


def pixels(labels):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas = FigureCanvasAgg(drawn(labels)[0].figure)
    canvas.draw()
    return bytes(canvas.buffer_rgba())


def test_the_picture_ignores_the_default_origin():
    import matplotlib

    usual = pixels([[1, 2], [3, 0]])
    with matplotlib.rc_context({"image.origin": "lower"}):
        assert pixels([[1, 2], [3, 0]]) == usual


@pytest.mark.parametrize(("layer", "shown"), [(None, "2"), (0, "1"), (-1, "3")])
def test_a_volume_shows_one_layer(layer, shown):
    ax = gridfast.plot([[[1]], [[2]], [[3]]], Figure().subplots(), layer=layer)
    assert [text.get_text() for text in ax.texts] == [shown]


@pytest.mark.parametrize(("labels", "message"), [([[1]], "two axes"), ([[[1]]], "has 1 layer")])
def test_a_layer_that_does_not_exist(labels, message):
    with pytest.raises(gridfast.GridError, match=message):
        gridfast.plot(labels, layer=1)


def test_bridges_are_lines_that_take_the_short_way_round():
    bridges = [[(0, 0), (1, 2)], [(1, 0), (1, 5)]]
    ax = gridfast.plot(np.ones((2, 6)), Figure().subplots(), wrap=True, bridges=bridges)
    lines = [line.tolist() for line in ax.collections[0].get_segments()]
    assert lines == [[[0, 0], [2, 1]], [[0, 1], [-1, 1]], [[6, 1], [5, 1]]]
    assert (ax.get_xlim(), ax.get_ylim()) == ((-0.5, 5.5), (1.5, -0.5))


def test_a_bridge_that_leaves_the_layer_is_a_dot():
    ax = gridfast.plot(np.ones((3, 2, 4)), Figure().subplots(), bridges=[[(1, 0, 3), (2, 1, 0)]])
    assert not ax.collections[0].get_segments()
    assert ax.lines[0].get_xydata().tolist() == [[3, 0]]


def test_ids_of_any_size_keep_their_numbers():
    ids = [[2**63 - 1, 2**32 + 5, 5], [-(2**63), 5, 2**32]]
    ax, _ = drawn(np.array(ids))
    assert [int(text.get_text()) for text in ax.texts] == [*ids[0], *ids[1]]
