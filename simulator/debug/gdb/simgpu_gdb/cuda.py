"""`cuda`, `info cuda` and `set cuda`."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from math import prod

import gdb

from . import device, program, stack, stops
from .device import LANES, Launch, coordinates, triple

Table = Sequence[Sequence[object]]
WORDS = ("kernel", "grid", "block", "thread", "device", "sm", "warp", "lane")


def flatten(text: str, current: int, size: list[int]) -> int:
    index = device.unflatten(current, size)
    given = [int(number) for number in re.findall(r"\d+", text)]
    index[: len(given)] = given
    if len(index) > len(size) or any(value >= limit for value, limit in zip(index, size)):
        raise gdb.GdbError(f"Invalid coordinates: the size is {triple(size)}. CUDA focus unchanged.")
    return sum(value * prod(size[:axis]) for axis, value in enumerate(index))


def run_to_block(launch: Launch, block: int) -> Launch:
    if block < launch.block_number or device.State.reason == "fault":
        raise gdb.GdbError("That block is not running: the simulator runs one block at a time, in ascending order.")
    print(f"Running on until block {coordinates(block, launch.grid)} reaches this line.")
    stops.Plan.goal = block, launch.frames()[0]
    gdb.execute("continue")
    return device.need_launch()


def switch_focus(launch: Launch, wanted: dict[str, str]) -> None:
    block = flatten(wanted.get("block", ""), launch.block_number, launch.grid)
    thread = flatten(wanted.get("thread", ""), launch.thread, launch.block)
    thread = int(wanted.get("warp") or thread // LANES) * LANES + int(wanted.get("lane") or thread % LANES)
    if block != launch.block_number:
        launch = run_to_block(launch, block)
        if launch.thread == thread:
            return
    if not launch.path(thread):
        raise gdb.GdbError("That thread has finished, or does not exist. CUDA focus unchanged.")
    launch.thread = thread
    gdb.newest_frame().select()
    stops.Plan.hit = stops.Plan.last_seen = None
    stops.announce(launch)


class Cuda(gdb.Command):  # type: ignore[misc]
    """Show or switch the focus: cuda [kernel] [block [X[,Y[,Z]]]] [thread [X[,Y[,Z]]]] [warp [N]] [lane [N]]"""

    def invoke(self, argument: str, _from_tty: bool) -> None:
        self.dont_repeat()
        wanted = {word: rest.strip(" ()") for word, rest in re.findall(r"([a-z]+)([^a-z]*)", argument)}
        if not wanted or not set(wanted) <= set(WORDS):
            raise gdb.GdbError(f"Write cuda, and then any of: {', '.join(WORDS)}.")
        launch = device.need_launch()
        if any(wanted.values()):
            switch_focus(launch, wanted)
        else:
            print(", ".join(part for part in launch.focus_words().split(", ") if part.split()[0] in wanted))


def where(path: device.Path | None) -> tuple[str, str]:
    if not path:
        return "finished", ""
    return (
        "at a barrier" if path.state == "barrier" else "running",
        f"{stack.shown_path(path.frames[0].file)}:{path.frames[0].line}",
    )


def kernels(launch: Launch) -> Table:
    name = program.function_called(launch.kernel).name
    row = ["*", launch.number, 0, launch.number + 1, "Active", triple(launch.grid), triple(launch.block), name]
    return [["", "Kernel", "Dev", "Grid", "Status", "GridDim", "BlockDim", "Invocation"], row]


def blocks(launch: Launch) -> Table:
    now = launch.block_number
    spans = [(0, now, "finished"), (now, now + 1, "running"), (now + 1, prod(launch.grid), "not started")]
    return [["", "BlockIdx", "To BlockIdx", "Count", "State"]] + [
        [
            "*" * (state == "running"),
            coordinates(start, launch.grid),
            coordinates(end - 1, launch.grid),
            end - start,
            state,
        ]
        for start, end, state in spans
        if start < end
    ]


def threads(launch: Launch) -> Table:
    paths = {thread: path for path in launch.paths for thread in path.threads()}
    table: list[list[object]] = [["", "BlockIdx", "ThreadIdx", "To ThreadIdx", "Count", "State", "Line"]]
    for place, group in groupby(range(prod(launch.block)), key=lambda thread: where(paths.get(thread))):
        run = list(group)
        ends = [coordinates(thread, launch.block) for thread in (run[0], run[-1])]
        table.append(
            ["*" * (launch.thread in run), coordinates(launch.block_number, launch.grid), *ends, len(run), *place]
        )
    return table


def warps(launch: Launch) -> Table:
    table: list[list[object]] = [
        ["", "Wp", "Active Lanes Mask", "Divergent Lanes Mask", "First Active ThreadIdx", "State", "Line"]
    ]
    for warp, group in groupby(launch.paths, key=lambda path: path.warp):
        active, *others = sorted(group, key=lambda path: path.state not in ("running", "breakpoint"))
        masks = [f"0x{mask:08x}" for mask in (active.mask, sum(path.mask for path in others))]
        table.append(
            [
                "*" * (warp == launch.thread // LANES),
                warp,
                *masks,
                coordinates(active.threads()[0], launch.block),
                *where(active),
            ]
        )
    return table


def lanes(launch: Launch) -> Table:
    first = launch.thread // LANES * LANES
    return [["", "Ln", "ThreadIdx", "State", "Line"]] + [
        [
            "*" * (thread == launch.thread),
            thread - first,
            coordinates(thread, launch.block),
            *where(launch.path(thread)),
        ]
        for thread in range(first, min(first + LANES, prod(launch.block)))
    ]


TABLES: dict[str, Callable[[Launch], Table]] = {f.__name__: f for f in (kernels, blocks, threads, warps, lanes)}


class InfoCuda(gdb.Command):  # type: ignore[misc]
    """List what is on the device: info cuda kernels|blocks|threads|warps|lanes"""

    def invoke(self, argument: str, _from_tty: bool) -> None:
        if argument not in TABLES:
            raise gdb.GdbError(f"Write info cuda, and then one of: {', '.join(TABLES)}.")
        if not device.State.launch:
            print(f"No CUDA {argument}.")
            return
        table = [[str(cell) for cell in row] for row in TABLES[argument](device.State.launch)]
        widths = [max(map(len, column)) for column in zip(*table)]
        for row in table:
            print("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip())

    def complete(self, _text: str, word: str | None) -> list[str]:
        return [name for name in TABLES if name.startswith(word or "")]


class SetCuda(gdb.Command):  # type: ignore[misc]
    """set cuda break_on_launch application|none. api_failures and launch_blocking are accepted, and change nothing."""

    def invoke(self, argument: str, _from_tty: bool) -> None:
        name, _, value = argument.partition(" ")
        if name == "break_on_launch":
            stops.Plan.stops_at_launch = value.strip() in ("application", "all")
        elif name not in ("api_failures", "launch_blocking"):
            raise gdb.GdbError(f'Undefined set cuda command: "{argument}". The simulator always runs its checkers.')


Cuda("cuda", gdb.COMMAND_RUNNING)
InfoCuda("info cuda", gdb.COMMAND_STATUS)
SetCuda("set cuda", gdb.COMMAND_SUPPORT)
