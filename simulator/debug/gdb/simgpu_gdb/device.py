"""The paused device: asking it questions, and which of its threads has the focus."""

from __future__ import annotations

import json
import os
import socket
from dataclasses import dataclass
from math import prod
from typing import Any

import gdb

from . import program

LANES = 32
link = socket.socket(fileno=int(os.environ["SIMGPU_CONTROL"])).makefile("rw", encoding="utf-8")


def ask(*words: object) -> Any:
    print(*words, file=link, flush=True)
    return json.loads(link.readline())


@dataclass
class Frame:
    depth: int
    ptx_line: int
    line: int
    function: str
    file: str


@dataclass
class Path:
    """Lanes of one warp that are at the same place."""

    warp: int
    mask: int
    state: str
    frames: list[Frame]  # the innermost first, without those in the toolkit's headers

    def threads(self) -> list[int]:
        return [self.warp * LANES + lane for lane in range(LANES) if self.mask >> lane & 1]


@dataclass
class Launch:
    number: int
    grid: list[int]
    block: list[int]
    block_number: int
    thread: int  # the focus
    kernel: str
    paths: list[Path]
    mirrored_for: int | None = None

    def path(self, thread: int | None = None) -> Path | None:
        return next(
            (path for path in self.paths if (self.thread if thread is None else thread) in path.threads()), None
        )

    def frames(self) -> list[Frame]:
        path = self.path()
        return path.frames if path else []

    def mirror(self) -> None:
        if self.mirrored_for != self.thread:
            ask("mirror", self.thread)
            self.mirrored_for = self.thread

    def focus_words(self) -> str:
        return (
            f"kernel {self.number}, grid {self.number + 1}, block {coordinates(self.block_number, self.grid)}, "
            f"thread {coordinates(self.thread, self.block)}, device 0, sm 0, "
            f"warp {self.thread // LANES}, lane {self.thread % LANES}"
        )


class State:
    """What the last pause said. `launch` is None unless the program is paused inside a kernel."""

    reason = ""
    messages: tuple[str, ...] = ()
    launch: Launch | None = None


def refresh() -> None:
    state = ask("state")
    State.reason, State.messages, State.launch = state["reason"], tuple(filter(None, state["messages"])), None
    if launch := state["launch"]:
        for path in launch["paths"]:
            frames = [Frame(**frame) for frame in path["frames"]]
            path["frames"] = [frame for frame in frames if frame.file] or frames
        State.launch = Launch(**launch | {"paths": [Path(**path) for path in launch["paths"]]})


def need_launch() -> Launch:
    if not State.launch:
        raise gdb.GdbError("Focus is not set on any active CUDA kernel.")
    return State.launch


def selected_frame() -> Frame | None:
    """The device frame that stands in the place of the frame that gdb has selected."""
    frames = State.launch.frames() if State.launch else []
    level = gdb.selected_frame().level() if frames else 0
    return frames[level] if level < len(frames) else None


def function_of(frame: Frame) -> program.Function:
    return program.function_called(frame.function)


def unflatten(number: int, size: list[int]) -> list[int]:
    return [number // prod(size[:axis]) % size[axis] for axis in range(3)]


def triple(values: list[int]) -> str:
    return "({},{},{})".format(*values)


def coordinates(number: int, size: list[int]) -> str:
    return triple(unflatten(number, size))
