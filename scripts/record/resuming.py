"""A small training run that is saved and resumed. test/files/resuming.ts is its twin."""

import copy
from typing import Any

import torch
from torch import nn

Json = dict[str, Any]
STEPS = 4

WARM_UP = ["LinearLR", {"start_factor": 0.5, "total_iters": 6}]
MILESTONES = ["MultiStepLR", {"milestones": [1, 5, 5], "gamma": 0.5}]
# Whole floats are among the options, since they come back from JavaScript as ints.
PAIRS = [
    (["SGD", {"lr": 0.1, "momentum": 0.9, "weight_decay": 1.0}], MILESTONES),
    (["Adam", {"lr": 0.1, "amsgrad": True}], ["OneCycleLR", {"max_lr": 1.0, "total_steps": 10}]),
    (["AdamW", {"lr": 0.1}], ["SequentialLR", {"schedulers": [WARM_UP, MILESTONES], "milestones": [5]}]),
    (["Adamax", {"lr": 0.1}], ["ChainedScheduler", {"schedulers": [WARM_UP, MILESTONES]}]),
    (["NAdam", {"lr": 0.1}], ["CosineAnnealingLR", {"T_max": 6}]),
    (["RAdam", {"lr": 0.1}], ["CosineAnnealingWarmRestarts", {"T_0": 3, "T_mult": 2}]),
    (["ASGD", {"lr": 0.1, "t0": 2.0}], ["StepLR", {"step_size": 3}]),
    (["Rprop", {"lr": 0.1}], ["ConstantLR", {"factor": 1.0}]),
    (["Adagrad", {"lr": 0.1}], ["PolynomialLR", {"total_iters": 9, "power": 2.0}]),
    (["Adadelta", {"lr": 1.0}], ["ReduceLROnPlateau", {"patience": 1, "threshold": 0.5}]),
    (
        ["RMSprop", {"momentum": 0.5, "centered": True}],
        ["CyclicLR", {"base_lr": 0.01, "max_lr": 0.1, "step_size_up": 3}],
    ),
    (["Adafactor", {"lr": 0.1}], ["LambdaLR", {}]),
    (["SGD", {"lr": 0.1}], ["MultiplicativeLR", {}]),
    (["LBFGS", {"lr": 0.1, "max_iter": 2, "history_size": 3}], ["ExponentialLR", {"gamma": 0.9}]),
]
CONFIGS = [{"optimizer": optimizer, "scheduler": scheduler} for optimizer, scheduler in PAIRS]


def scheduler_of(optimizer: torch.optim.Optimizer, name: str, options: Json) -> Any:
    options = dict(options)
    if "schedulers" in options:
        options["schedulers"] = [scheduler_of(optimizer, *part) for part in options["schedulers"]]
    if name in ("LambdaLR", "MultiplicativeLR"):
        options["lr_lambda"] = lambda step: 0.9**step
    return getattr(torch.optim.lr_scheduler, name)(optimizer=optimizer, **options)


def parts_of(config: Json) -> Json:
    model = nn.Sequential(nn.Linear(3, 4, bias=False), nn.BatchNorm1d(4), nn.Tanh(), nn.Dropout(0.1), nn.Linear(4, 1))
    name, options = config["optimizer"]
    optimizer = getattr(torch.optim, name)(model.parameters(), **options)
    return {"model": model, "optimizer": optimizer, "scheduler": scheduler_of(optimizer, *config["scheduler"])}


def train(model: nn.Module, optimizer: torch.optim.Optimizer, scheduler: Any) -> list[float]:
    losses = []
    for _ in range(STEPS):
        x = torch.rand(8, 3)

        def closure(x: torch.Tensor = x) -> torch.Tensor:
            optimizer.zero_grad()
            loss = nn.functional.mse_loss(model(x), x.sum(1, True))
            loss.backward()
            return loss

        losses.append(optimizer.step(closure).item())
        scheduler.step(*losses[-1:] if isinstance(scheduler, torch.optim.lr_scheduler.ReduceLROnPlateau) else [])
    return losses


def interrupted_run(config: Json) -> Json:
    """A checkpoint from the middle of a run, with the losses that came after it."""
    parts = parts_of(config)
    train(**parts)
    checkpoint = copy.deepcopy({name: part.state_dict() for name, part in parts.items()})
    return {**checkpoint, "rng": torch.get_rng_state(), "next_losses": train(**parts)}


def resume(config: Json, checkpoint: Json) -> list[float]:
    parts = parts_of(config)
    for name, part in parts.items():
        part.load_state_dict(checkpoint[name])
    torch.set_rng_state(checkpoint["rng"])
    return train(**parts)
