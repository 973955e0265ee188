"""What the systems are called. `kb compare --help` lists them, so this loads nothing heavy."""

OURS = "stroke-kb"
NETWORKS = {"lenet-5": "LeNet5", "lenet-modern": "ModernLeNet"}
KERNELS = ("linear", "intersection", "polynomial", "rbf")
SYSTEMS = (
    "nearest-neighbour",
    *(f"{features}-{kernel}" for features in ("pixels", "pyramid") for kernel in KERNELS),
    *(f"histograms-{variant}" for variant in ("linear", "intersection", "tap", "sobel", "unsigned")),
    *("tangent-distance", "one-tree", "trees", "perceptron", *NETWORKS, OURS),
)
MAIN_SYSTEMS = (
    *("nearest-neighbour", "histograms-linear", "histograms-intersection", "tangent-distance", "trees"),
    *("perceptron", *NETWORKS, OURS),
)
"""One or two of each family, among those that learn all of MNIST in minutes."""
