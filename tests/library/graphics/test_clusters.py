import numpy as np


def test_a_cluster_plot_says_what_its_components_explain(draw):
    drawing = draw("cluster::clusplot(USArrests, rep(1:2, 25))")
    assert len(drawing.points) == 50
    assert "These two components explain 86.75 % of the point variability." in drawing.texts


def test_silhouettes_are_sorted_within_clusters(draw):
    bars = draw("plot(cluster::silhouette(c(1, 1, 2, 2, 2), dist(c(1, 2, 5, 6, 9))))").polygons
    widths = [np.max(bar, 0)[0] for bar in bars]
    np.testing.assert_allclose(widths, [0.286, 0.533, 0.556, 0.786, 0.824], atol=1e-3)
