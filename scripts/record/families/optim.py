"""Optimizers and schedulers, over several steps."""

from typing import Any

import torch
from listing import floats, program

OPTIMIZERS = [
    ("SGD", {"lr": 0.1, "momentum": 0.9, "dampening": 0.2, "weight_decay": 0.1}),
    ("SGD", {"lr": 0.1, "momentum": 0.5, "nesterov": True, "maximize": True}),
    ("Adam", {"lr": 0.1, "amsgrad": True, "weight_decay": 0.1}),
    ("AdamW", {"lr": 0.1, "betas": [0.5, 0.9]}),
    ("Adamax", {"lr": 0.1}),
    ("NAdam", {"lr": 0.1, "weight_decay": 0.1, "decoupled_weight_decay": True}),
    ("RAdam", {"lr": 0.1, "betas": [0.9, 0.9]}),
    ("ASGD", {"lr": 0.1, "t0": 2}),
    ("Rprop", {"lr": 0.5}),
    ("Adagrad", {"lr": 0.1, "lr_decay": 0.1, "initial_accumulator_value": 0.5}),
    ("Adadelta", {"rho": 0.5, "eps": 0.01}),
    ("RMSprop", {"momentum": 0.5, "centered": True}),
    ("Adafactor", {"lr": 0.1, "weight_decay": 0.1}),
]
SCHEDULERS = [
    ("StepLR", {"step_size": 2}),
    ("MultiStepLR", {"milestones": [1, 3, 3], "gamma": 0.5}),
    ("ExponentialLR", {"gamma": 0.8}),
    ("ConstantLR", {"total_iters": 2}),
    ("LinearLR", {"start_factor": 0.9, "end_factor": 0.1, "total_iters": 4}),
    ("PolynomialLR", {"total_iters": 4, "power": 2}),
    ("CosineAnnealingLR", {"T_max": 3, "eta_min": 0.01}),
    ("CosineAnnealingWarmRestarts", {"T_0": 2, "T_mult": 2}),
    (
        "CyclicLR",
        {"base_lr": 0.01, "max_lr": [0.1, 0.2], "step_size_up": 1, "step_size_down": 2, "mode": "triangular2"},
    ),
    ("OneCycleLR", {"max_lr": 0.2, "total_steps": 7, "three_phase": True, "anneal_strategy": "linear"}),
    ("OneCycleLR", {"max_lr": 0.2, "epochs": 3, "steps_per_epoch": 3}),
]


def parameters_of(at: Any, dtype: torch.dtype = torch.float32) -> list[Any]:
    return [at.value(floats(*sizes).to(dtype).requires_grad_()) for sizes in ((2, 2), (2,))]


def descend(optimizer: Any, parameters: list[Any]) -> None:
    optimizer.zero_grad()
    parameters[0].mul(parameters[1]).sub(0.5).abs().square().sum().backward()
    optimizer.step()


for name, options in OPTIMIZERS:
    for dtype in (torch.float32, torch.complex64) if name in ("SGD", "Adam", "Adagrad") else (torch.float32,):
        with program("optim." + name) as at:
            parameters = parameters_of(at, dtype)
            optimizer = getattr(at.optim, name)(parameters, **options)
            for _ in range(7):
                descend(optimizer, parameters)
            at.value(parameters)
    with program("optim." + name) as at:
        getattr(at.optim, name)(parameters_of(at), lr=-0.5)
        getattr(at.optim, name)([])

with program("optim.Optimizer") as at:
    first, second = parameters_of(at)
    at.optim.SGD(first)
    at.optim.SGD([first.mul(2)])
    at.optim.SGD([first], nesterov=True)
    at.optim.Adam([first], betas=[0.5, 1.5])
    at.optim.SGD([{"params": [first]}, {"params": [first]}])
    at.repr(at.optim.AdamW([{"params": [first]}, {"params": second, "lr": 0.5}]))


def grouped(at: Any, parameters: list[Any]) -> Any:
    return at.optim.Adam([{"params": parameters[0]}, {"params": parameters[1], "lr": 0.05}], lr=0.1)


def follow(at: Any, scheduler: Any, optimizer: Any, parameters: list[Any]) -> None:
    for _ in range(8):
        descend(optimizer, parameters)
        scheduler.step()
        scheduler.get_last_lr()
    at.value(parameters)


for name, options in SCHEDULERS:
    with program("optim.lr_scheduler." + name) as at:
        parameters = parameters_of(at)
        optimizer = grouped(at, parameters)
        follow(at, getattr(at.optim.lr_scheduler, name)(optimizer, **options), optimizer, parameters)

for name in ("SequentialLR", "ChainedScheduler"):
    with program("optim.lr_scheduler." + name) as at:
        parameters, schedules = parameters_of(at), at.optim.lr_scheduler
        optimizer = grouped(at, parameters)
        parts = [schedules.LinearLR(optimizer, 0.1, total_iters=3), schedules.CosineAnnealingLR(optimizer, 6)]
        whole = (
            schedules.SequentialLR(optimizer, parts, [3])
            if name == "SequentialLR"
            else schedules.ChainedScheduler(parts)
        )
        follow(at, whole, optimizer, parameters)

with program("optim.lr_scheduler.ReduceLROnPlateau") as at:
    scheduler = at.optim.lr_scheduler.ReduceLROnPlateau(
        grouped(at, parameters_of(at)), patience=1, cooldown=1, min_lr=0.002
    )
    for metric in (3.5, 2.5, 2.5, 2.6, 2.7, 2.8, 2.9, 1.5, 1.5, 1.5):
        scheduler.step(metric)
        scheduler.get_last_lr()
