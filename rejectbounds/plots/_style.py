"""What all plots share: colours, fresh axes, and labels that stay text."""

from matplotlib.axes import Axes

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
KIND_COLORS = {"accepted": "#009E73", "borderline": "#E69F00", "outlier": "#0072B2"}
# Other series avoid those three, so that a colour means one thing throughout.
SERIES_COLORS = ("#000000", "#D55E00", "#CC79A7", "#56B4E9", "#7F7F7F")


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6.4, 4.2)) -> Axes:
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]


def literal(text: object) -> str:
    """A user's label, safe from matplotlib's mathtext."""
    return str(text).replace("$", r"\$")
