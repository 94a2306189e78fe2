"""An aggregation for PyTorch Geometric's layers."""

import torch
import torch_geometric
from torch import Tensor

from ._operations import get_reduction
from .torch import scatter


class Aggregation(torch_geometric.nn.aggr.Aggregation):  # type: ignore[misc]
    """Takes the place of a layer's own, as in `SAGEConv(64, 64, aggr=Aggregation("mean"))`."""

    def __init__(self, reduce: str = "sum", *, reproducible: bool = False) -> None:
        super().__init__()
        self.reduction = get_reduction({"add": "sum", "mul": "prod"}.get(reduce, reduce))
        self.reproducible = reproducible

    def forward(
        self,
        x: Tensor,
        index: Tensor | None = None,
        ptr: Tensor | None = None,
        dim_size: int | None = None,
        dim: int = -2,
    ) -> Tensor:
        if index is None:
            if ptr is None:
                raise ValueError("an aggregation needs an index or a ptr")
            index = torch.repeat_interleave(ptr.diff(), output_size=x.shape[dim])
        return scatter(x, index, dim, dim_size, self.reduction, reproducible=self.reproducible)

    def __repr__(self) -> str:
        return f"gpuatomic.torch.Aggregation({self.reduction!r})"
