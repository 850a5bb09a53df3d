"""Saves sparse tensors with PyTorch into test/files/sparse.json, each file with the text of what it loads as."""

import base64
import io
import json
import pathlib

import torch

matrix = torch.tensor([[0, 1.5, 0], [2, 0, 3]])
loose = torch.sparse_coo_tensor([[1, 0, 1]], [[1, 2], [3, 4], [5, 6]], (3, 2), check_invariants=True)
narrow = torch.sparse_csr_tensor(torch.tensor([0, 1]).int(), torch.tensor([2]).int(), [7.5], check_invariants=True)
TENSORS = {
    "coo": matrix.to_sparse(),
    "loose": loose,
    "csr": matrix.double().to_sparse_csr(),
    "csc": matrix.to_sparse_csc(),
    "narrow": narrow,
    "empty": torch.zeros(2, 2).to_sparse(),
    "parameter": torch.nn.Parameter(matrix.to_sparse()),
    "dense": matrix,
}


def saved(value: object, **options: bool) -> str:
    buffer = io.BytesIO()
    torch.save(value, buffer, **options)
    return base64.b64encode(buffer.getvalue()).decode()


recording = {
    "texts": {name: repr(tensor) for name, tensor in TENSORS.items()},
    "zip": saved(TENSORS),
    "legacy": saved(TENSORS, _use_new_zipfile_serialization=False),
    "outside": saved(torch.sparse_coo_tensor([[5]], [1], (2,), check_invariants=False)),
}
path = pathlib.Path(__file__).resolve().parents[2] / "test" / "files" / "sparse.json"
path.write_text(json.dumps(recording, indent=2) + "\n")
