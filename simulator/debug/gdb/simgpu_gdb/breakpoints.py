"""`break`, `tbreak` and `condition`, for host and device code alike."""

from __future__ import annotations

import re

import gdb

from . import device, program, stack, values


class DeviceBreakpoint(gdb.Breakpoint):  # type: ignore[misc]
    """gdb lists, disables and deletes it like any other. It sits on the host's stub, where it never stops."""

    def __init__(self, places: list[program.Place], is_temporary: bool) -> None:
        first = places[0]
        super().__init__(f"'{first.file.rpartition('/')[2]}':{first.function.places[0].line}")
        self.places, self.is_temporary, self.test = places, is_temporary, ""

    def stop(self) -> bool:
        return False

    def holds(self, frame: device.Frame) -> bool:
        if not any(p.ptx_line == frame.ptx_line and p.function.symbol == frame.function for p in self.places):
            return False
        try:
            return not self.test or bool(gdb.parse_and_eval(values.translate(self.test, frame)))
        except (gdb.error, gdb.GdbError) as error:
            print(f"Error in the condition of breakpoint {self.number}: {error}")
            return True


def on_device() -> list[DeviceBreakpoint]:
    return [each for each in gdb.breakpoints() if isinstance(each, DeviceBreakpoint) and each.enabled]


def find_hit(launch: device.Launch) -> DeviceBreakpoint | None:
    """Gives the focus to the first thread that is at a breakpoint whose condition holds for it."""
    for path in launch.paths:
        for launch.thread in path.threads() if path.state == "breakpoint" else []:
            if hit := next((each for each in on_device() if each.holds(path.frames[0])), None):
                return hit
    return None


class Break(gdb.Command):  # type: ignore[misc]
    """Set a breakpoint in host or device code: break [FUNCTION | FILE:LINE | LINE] [if CONDITION]"""

    wanted: tuple[list[program.Place], bool]

    def __init__(self, name: str) -> None:
        super().__init__(name, gdb.COMMAND_BREAKPOINTS, gdb.COMPLETE_LOCATION)
        self.is_temporary = name == "tbreak"

    def invoke(self, argument: str, _from_tty: bool) -> None:
        self.dont_repeat()
        location, *test = (part.strip() for part in re.split(r"(?:^|\s)if\b", argument, maxsplit=1))
        if not location:
            frame, line = device.selected_frame(), gdb.selected_frame().find_sal().line
            location = f"{frame.file}:{frame.line}" if frame else str(line)
        if places := program.places_of(location.strip("'\"")):
            # Made inside a captured command, or gdb would announce the stub's line.
            Break.wanted = places, self.is_temporary
            gdb.execute("python breakpoints.DeviceBreakpoint(*breakpoints.Break.wanted)", to_string=True)
            added = on_device()[-1]
            added.test = "".join(test)
            print(f"Breakpoint {added.number} is in device code: {stack.shown_path(places[0].file)}:{places[0].line}.")
        else:
            gdb.Breakpoint(f"{location} if {test[0]}" if test else location, temporary=self.is_temporary)


class Condition(gdb.Command):  # type: ignore[misc]
    """Stop at a breakpoint only if a condition holds: condition NUMBER [CONDITION]"""

    def invoke(self, argument: str, _from_tty: bool) -> None:
        number, _, test = argument.partition(" ")
        found = next((each for each in gdb.breakpoints() if str(each.number) == number), None)
        if not found:
            raise gdb.GdbError(f"No breakpoint number {number}.")
        if isinstance(found, DeviceBreakpoint):
            found.test = test
        else:
            found.condition = test or None


Break("break")
Break("tbreak")
Condition("condition", gdb.COMMAND_BREAKPOINTS)
