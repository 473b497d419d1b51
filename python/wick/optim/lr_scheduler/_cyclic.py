"""Schedulers whose rates fall and rise."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal

from wick.optim.lr_scheduler._base import LRScheduler, attributes_of, per_group
from wick.optim.optimizer import Optimizer


def _cosine_between(start: Any, end: Any, progress: float) -> Any:
    return end + (start - end) * (1 + math.cos(math.pi * progress)) / 2


class CosineAnnealingLR(LRScheduler):
    """Takes the rates down to `eta_min` over `T_max` epochs, along half a cosine, which goes on after that."""

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0, last_epoch: int = -1) -> None:
        self.T_max = T_max
        self.eta_min = eta_min
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        rates = self._values_of("lr")
        if self._is_initial:
            return rates
        if self._step_count == 1 and self.last_epoch > 0:
            return self._get_closed_form_lr()
        # This works from the present rates, so that other schedulers may change them too.
        before, now = (_cosine_between(1, 0, epoch / self.T_max) for epoch in (self.last_epoch - 1, self.last_epoch))
        if (self.last_epoch - 1) % (2 * self.T_max) == self.T_max:
            return [rate + (base - self.eta_min) * now for rate, base in zip(rates, self.base_lrs, strict=False)]
        return [self.eta_min + (rate - self.eta_min) * now / before for rate in rates]

    def _get_closed_form_lr(self) -> list[Any]:
        return [_cosine_between(base, self.eta_min, self.last_epoch / self.T_max) for base in self.base_lrs]


class CosineAnnealingWarmRestarts(LRScheduler):
    """Anneals along half a cosine, again and again: over `T_0` epochs, and then `T_mult` times as many each time."""

    def __init__(
        self, optimizer: Optimizer, T_0: int, T_mult: int = 1, eta_min: float = 0.0, last_epoch: int = -1
    ) -> None:
        for option, value in (("T_0", T_0), ("T_mult", T_mult)):
            self._require(isinstance(value, int) and value >= 1, option, value, "be a positive integer")
        self._require(isinstance(eta_min, int | float), "eta_min", eta_min, "be a number")
        self.T_0 = T_0
        self.T_i = T_0
        self.T_mult = T_mult
        self.eta_min = eta_min
        self.T_cur: float = last_epoch
        super().__init__(optimizer, last_epoch)

    def get_lr(self) -> list[Any]:
        return [_cosine_between(base, self.eta_min, self.T_cur / self.T_i) for base in self.base_lrs]

    def step(self, epoch: float | None = None) -> None:
        """Goes on to the next epoch, or to the given one, which may have a fraction."""
        if epoch is None and self.last_epoch >= 0:
            epoch = self.last_epoch + 1
            self.T_cur += 1
        else:
            epoch = epoch or 0
            self._require(0 <= epoch < math.inf, "epoch", epoch, "be 0 or more")
            self.T_cur, self.T_i = epoch, self.T_0
        if self.T_mult == 1:
            self.T_cur %= self.T_i
        while self.T_cur >= self.T_i:
            self.T_cur -= self.T_i
            self.T_i *= self.T_mult
        self._update_lr(math.floor(epoch))


class _MomentumCycler(LRScheduler):
    """Can move the momentum, or the first of the betas, against the rate."""

    def _start_momentum(
        self, optimizer: Optimizer, lowest: Any, highest: Any, last_epoch: int
    ) -> tuple[list[float], list[float]]:
        self.use_beta1 = "betas" in optimizer.defaults
        if not (self.use_beta1 or "momentum" in optimizer.defaults):
            raise ValueError(f"{type(self).__name__}: the optimizer has no momentum; pass cycle_momentum=False")
        lows, highs = per_group(optimizer, "base_momentum", lowest), per_group(optimizer, "max_momentum", highest)
        if last_epoch == -1:
            for group, low, high in zip(optimizer.param_groups, lows, highs, strict=True):
                self._set_momentum(group, high)
                group.update(max_momentum=high, base_momentum=low)
        return lows, highs

    def _set_momentum(self, group: dict[str, Any], momentum: float) -> None:
        if self.use_beta1:
            group["betas"] = (momentum, *group["betas"][1:])
        else:
            group["momentum"] = momentum


class CyclicLR(_MomentumCycler):
    """Moves the rates from `base_lr` to `max_lr` and back in straight lines (Smith, 2017).

    Each peak is as high as the last ("triangular") or half as high ("triangular2"). The height may also be scaled by
    `gamma ** step` ("exp_range"), or by `scale_fn` of the cycle or of the step, as `scale_mode` says.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        base_lr: float | Sequence[float],
        max_lr: float | Sequence[float],
        step_size_up: int = 2000,
        step_size_down: int | None = None,
        mode: Literal["triangular", "triangular2", "exp_range"] = "triangular",
        gamma: float = 1.0,
        scale_fn: Callable[[float], float] | None = None,
        scale_mode: Literal["cycle", "iterations"] = "cycle",
        cycle_momentum: bool = True,
        base_momentum: float | Sequence[float] = 0.8,
        max_momentum: float | Sequence[float] = 0.9,
        last_epoch: int = -1,
    ) -> None:
        self._attach(optimizer)
        if scale_fn is None:
            modes = ("triangular", "triangular2", "exp_range")
            self._require(mode in modes, "mode", mode, f"be in {modes}, unless there is a scale_fn")
            scale_mode = "iterations" if mode == "exp_range" else "cycle"
        self.base_lrs = per_group(optimizer, "base_lr", base_lr)
        self.max_lrs = per_group(optimizer, "max_lr", max_lr)
        self.total_size = float(step_size_up + (step_size_up if step_size_down is None else step_size_down))
        self.step_ratio = step_size_up / self.total_size
        self.mode = mode
        self.gamma = gamma
        self._scale_fn_custom = scale_fn
        self.scale_mode = scale_mode
        self.cycle_momentum = cycle_momentum
        if cycle_momentum:
            self.base_momentums, self.max_momentums = self._start_momentum(
                optimizer, base_momentum, max_momentum, last_epoch
            )
        base_lrs = self.base_lrs
        if last_epoch == -1:
            self._set_rates(base_lrs)
        super().__init__(optimizer, last_epoch)
        self.base_lrs = base_lrs

    def scale_fn(self, x: float) -> float:
        """The height of the peak in cycle `x`, or at step `x`, as a fraction of the full one."""
        if self._scale_fn_custom is not None:
            return self._scale_fn_custom(x)
        if self.mode == "triangular":
            return 1.0
        return math.pow(0.5, x - 1) if self.mode == "triangular2" else math.pow(self.gamma, x)

    def get_lr(self) -> list[Any]:
        finished, place = divmod(self.last_epoch / self.total_size, 1)
        height = place / self.step_ratio if place <= self.step_ratio else (1 - place) / (1 - self.step_ratio)
        height *= self.scale_fn(int(finished) + 1 if self.scale_mode == "cycle" else self.last_epoch)
        if self.cycle_momentum:
            for group, low, high in zip(
                self.optimizer.param_groups, self.base_momentums, self.max_momentums, strict=False
            ):
                self._set_momentum(group, high - (high - low) * height)
        return [low + (high - low) * height for low, high in zip(self.base_lrs, self.max_lrs, strict=False)]

    def state_dict(self) -> dict[str, Any]:
        return super().state_dict() | {"_scale_fn_custom": attributes_of(self._scale_fn_custom)}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        if attributes := state_dict["_scale_fn_custom"]:
            vars(self._scale_fn_custom).update(attributes)
        super().load_state_dict(state_dict | {"_scale_fn_custom": self._scale_fn_custom})


def _phase(end_step: float, start_lr: str, end_lr: str) -> dict[str, Any]:
    """A phase of `OneCycleLR`, as the keys of the groups' values at its ends. Momentum is least at the peak."""
    start, end = ("base_momentum" if key == "max_lr" else "max_momentum" for key in (start_lr, end_lr))
    return {"end_step": end_step, "start_lr": start_lr, "end_lr": end_lr, "start_momentum": start, "end_momentum": end}


class OneCycleLR(_MomentumCycler):
    """Raises the rates to `max_lr` over the first `pct_start` of the steps, and then anneals them (Smith, 2019).

    They start at `max_lr / div_factor`, and end at that over `final_div_factor`. Step it after every batch.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        max_lr: float | Sequence[float],
        total_steps: int | None = None,
        epochs: int | None = None,
        steps_per_epoch: int | None = None,
        pct_start: float = 0.3,
        anneal_strategy: Literal["cos", "linear"] = "cos",
        cycle_momentum: bool = True,
        base_momentum: float | Sequence[float] = 0.85,
        max_momentum: float | Sequence[float] = 0.95,
        div_factor: float = 25.0,
        final_div_factor: float = 1e4,
        three_phase: bool = False,
        last_epoch: int = -1,
    ) -> None:
        self._attach(optimizer)
        if total_steps is not None:
            self.total_steps = self._count("total_steps", total_steps)
        elif epochs is not None and steps_per_epoch is not None:
            self.total_steps = self._count("epochs", epochs) * self._count("steps_per_epoch", steps_per_epoch)
        else:
            raise ValueError("OneCycleLR: its length is unknown; pass total_steps, or epochs and steps_per_epoch")
        self._require(0 <= pct_start <= 1, "pct_start", pct_start, "be from 0 to 1")
        self._require(anneal_strategy in ("cos", "linear"), "anneal_strategy", anneal_strategy, "be 'cos' or 'linear'")

        peak, last = float(pct_start * self.total_steps) - 1, self.total_steps - 1
        self._schedule_phases = [_phase(peak, "initial_lr", "max_lr")]
        if three_phase:
            self._schedule_phases.append(_phase(2 * peak, "max_lr", "initial_lr"))
        self._schedule_phases.append(_phase(last, self._schedule_phases[-1]["end_lr"], "min_lr"))
        self._anneal_func_type = anneal_strategy
        self.cycle_momentum = cycle_momentum
        peaks = per_group(optimizer, "max_lr", max_lr)
        if last_epoch == -1:
            for group, rate in zip(optimizer.param_groups, peaks, strict=True):
                group.update(initial_lr=rate / div_factor, max_lr=rate, min_lr=rate / div_factor / final_div_factor)
        if cycle_momentum:
            self._start_momentum(optimizer, base_momentum, max_momentum, last_epoch)
        super().__init__(optimizer, last_epoch)

    def _count(self, option: str, value: int) -> int:
        self._require(isinstance(value, int) and value > 0, option, value, "be a positive integer")
        return value

    def _anneal_func(self, start: Any, end: Any, progress: float) -> Any:
        if self._anneal_func_type == "cos":
            return _cosine_between(start, end, progress)
        return start + (end - start) * progress

    def get_lr(self) -> list[Any]:
        step = self.last_epoch
        if step > self.total_steps:
            raise ValueError(f"OneCycleLR: this is step {step} of {self.total_steps}; raise total_steps")
        start = 0
        for phase in self._schedule_phases:
            if step <= phase["end_step"] or phase is self._schedule_phases[-1]:
                break
            start = phase["end_step"]
        progress = (step - start) / (phase["end_step"] - start) if phase["end_step"] != start else 1

        def annealed(group: dict[str, Any], quantity: str) -> Any:
            return self._anneal_func(group[phase[f"start_{quantity}"]], group[phase[f"end_{quantity}"]], progress)

        if self.cycle_momentum:
            for group in self.optimizer.param_groups:
                self._set_momentum(group, annealed(group, "momentum"))
        return [annealed(group, "lr") for group in self.optimizer.param_groups]
