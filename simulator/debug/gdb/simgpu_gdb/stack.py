"""Frames. While a kernel is paused, its frames take the places of the innermost ones of the simulator's runtime."""

from __future__ import annotations

import linecache
import os
from collections.abc import Iterator
from typing import Any

import gdb
from gdb.FrameDecorator import FrameDecorator

from . import device, dwarf, program, values


def is_in_runtime(frame: gdb.Frame) -> bool:
    return "/build/sim/" in (gdb.solib_name(frame.pc()) or "")


def host_frames() -> Iterator[gdb.Frame]:
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame:
        yield frame
        frame = frame.older()


def is_users(frame: gdb.Frame) -> bool:
    """Not in a header of the toolkit, nor in the stub that nvcc writes for a kernel."""
    name = frame.name() or ""
    is_stub = "__device_stub" in name or any(f.is_kernel and f.name == name.split("(")[0] for f in program.functions())
    return not is_stub and "/include/" not in frame.find_sal().symtab.filename


def first_host_frame() -> gdb.Frame:
    """The innermost frame that is the user's own."""
    frames = [frame for frame in host_frames() if not is_in_runtime(frame)]
    return next((f for f in frames if f.find_sal().symtab and is_users(f)), frames[0])


def shown_path(path: str) -> str:
    return os.path.relpath(path) if path.startswith(os.getcwd() + "/") else path


def title(frame: device.Frame) -> str:
    launch, function = device.need_launch(), device.function_of(frame)
    shape = f"<<<{device.triple(launch.grid)},{device.triple(launch.block)}>>>" if function.is_kernel else ""
    return function.name + shape


def describe(frame: device.Frame) -> str:
    arguments = ", ".join(f"{name}={value}" for name, value in values.describe(frame, dwarf.PARAMETER))
    return f"{title(frame)} ({arguments}) at {shown_path(frame.file)}:{frame.line}"


def show_line(frame: device.Frame) -> None:
    print(f"{frame.line}\t{linecache.getline(frame.file, frame.line).rstrip()}")
    # Leaves `list` just before these lines, so that it shows them next.
    before = max(frame.line - 6, 1)
    if os.path.exists(frame.file):
        gdb.execute(f"list -source '{os.path.basename(frame.file)}' -line {before},{before}", to_string=True)


def show_selected() -> None:
    if frame := device.selected_frame():
        print(f"#{gdb.selected_frame().level():<2} {describe(frame)}")
        show_line(frame)
    else:
        gdb.execute("frame")


class Move:
    """A `frame`, `up` or `down` in progress. gdb says nothing meanwhile, since it would name a runtime frame."""

    from_level: int | None = None
    is_quiet = is_reporting = False


def set_quiet(is_quiet: bool) -> None:
    if is_quiet != Move.is_quiet:
        gdb.execute(f"set suppress-cli-notifications {'on' if is_quiet else 'off'}")
        gdb.execute(f"set print frame-info {'short-location' if is_quiet else 'auto'}")
    Move.is_quiet = is_quiet


def before_move() -> None:
    if device.State.launch and not Move.is_reporting:
        Move.from_level = gdb.selected_frame().level()
        set_quiet(True)


def after_move() -> None:
    if Move.from_level is None:
        return
    from_level, Move.from_level = Move.from_level, None
    set_quiet(False)
    selected = gdb.selected_frame()
    if not device.selected_frame() and selected.level() < first_host_frame().level():
        outermost = list(host_frames())[max(len(device.need_launch().frames()) - 1, 0)]
        (first_host_frame() if selected.level() >= from_level else outermost).select()
    Move.is_reporting = True
    show_selected()
    Move.is_reporting = False


def after_thread() -> None:
    """In cuda-gdb, `thread 1` moves the focus to the host."""
    if device.State.launch and is_in_runtime(gdb.selected_frame()):
        first_host_frame().select()
    after_move()


class Argument:
    def __init__(self, name: str, text: str) -> None:
        self.symbol, self.value = lambda: name, lambda: gdb.parse_and_eval(text)


class DeviceFrame(FrameDecorator):  # type: ignore[misc]
    def __init__(self, host: Any, frame: device.Frame) -> None:
        super().__init__(host)
        self.frame = frame

    def function(self) -> str:
        return title(self.frame)

    def address(self) -> None:
        return None

    def filename(self) -> str:
        return shown_path(self.frame.file)

    def line(self) -> int:
        return self.frame.line

    def arguments(self, tag: int) -> Iterator[Argument]:
        for name, variable in values.variables(self.frame, (tag,)).items():
            try:
                yield Argument(name, values.spelling(self.frame, name, variable))
            except gdb.error:
                continue

    def frame_args(self) -> Iterator[Argument]:
        return self.arguments(dwarf.PARAMETER)

    def frame_locals(self) -> Iterator[Argument]:
        return self.arguments(dwarf.VARIABLE)


class Filter:
    name, priority, enabled = "simgpu", 100, True

    def filter(self, frames: Iterator[Any]) -> Iterator[Any]:
        on_device = device.State.launch.frames() if device.State.launch else []
        for frame in frames:
            host = frame.inferior_frame()
            if host.level() < len(on_device):
                yield DeviceFrame(frame, on_device[host.level()])
            elif not is_in_runtime(host) and (not on_device or host.level() >= first_host_frame().level()):
                yield frame


gdb.frame_filters[Filter.name] = Filter()
