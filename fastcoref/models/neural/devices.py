"""Whether the GPU that the user asked for is there."""

from fastcoref.core.errors import UsageError, require


def check_device(device: str) -> None:
    if device == "cpu":
        return
    require("torch", "running on a GPU")
    import torch

    if (torch.device(device).index or 0) >= torch.cuda.device_count():
        raise UsageError(f"PyTorch finds no device {device!r}; install a build with CUDA, or leave the device out")
