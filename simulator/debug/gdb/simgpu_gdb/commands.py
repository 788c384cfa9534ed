"""`print`, `info locals` and `info args`, which look at the device when one of its frames is selected."""

from __future__ import annotations

import re

import gdb

from . import device, dwarf, values


class Print(gdb.Command):  # type: ignore[misc]
    """Print the value of a C expression, over host or device variables: print[/FORMAT] EXPRESSION"""

    def invoke(self, argument: str, _from_tty: bool) -> None:
        options, expression = re.findall(r"^((?:-.* -- *)?(?:/\w+)?)(.*)", argument)[0]
        try:
            if frame := device.selected_frame():
                expression = values.translate(expression, frame)
            gdb.execute(f"call {options}{expression}")  # gdb's own print, under its other name
        except gdb.error as error:
            raise gdb.GdbError(str(error)) from None


def host_variables(wants_arguments: bool) -> list[tuple[str, str]]:
    frame, found = gdb.selected_frame(), []
    block: gdb.Block | None = frame.block()
    while block:
        for symbol in block:
            if symbol.is_argument if wants_arguments else symbol.is_variable:
                found.append((symbol.name, symbol.value(frame).format_string()))
        block = None if block.function else block.superblock
    return found


class Variables(gdb.Command):  # type: ignore[misc]
    """Print the selected frame's local variables, or its arguments."""

    def __init__(self, name: str, tag: int, noun: str) -> None:
        super().__init__(name, gdb.COMMAND_STACK)
        self.tag, self.noun = tag, noun

    def invoke(self, argument: str, _from_tty: bool) -> None:
        try:
            frame = device.selected_frame()
            found = values.describe(frame, self.tag) if frame else host_variables(self.tag == dwarf.PARAMETER)
        except RuntimeError as error:
            raise gdb.GdbError(str(error)) from None
        print("\n".join(f"{name} = {value}" for name, value in found if argument in name) or f"No {self.noun}.")


Print("print", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)
Variables("info locals", dwarf.VARIABLE, "locals")
Variables("info args", dwarf.PARAMETER, "arguments")
