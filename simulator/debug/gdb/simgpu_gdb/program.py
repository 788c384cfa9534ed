"""The device code in the program's file: its functions, their lines, and the variables in scope at each."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import gdb

from . import dwarf


@dataclass
class Place:
    function: Function
    ptx_line: int
    file: str
    line: int


@dataclass
class Function:
    unit: Unit
    symbol: str
    is_kernel: bool
    places: list[Place] = field(default_factory=list)  # the first instruction after each .loc

    @cached_property
    def name(self) -> str:
        full = gdb.execute(f"demangle -l c++ {self.symbol}", to_string=True) if self.symbol[:2] == "_Z" else self.symbol
        return re.sub(r"^(\w+ )+|_INTERNAL_\w+::|\(anonymous namespace\)::", "", full.strip()).split("(")[0]

    def body(self) -> Place:
        """The first line after the one that declares it."""
        return next((place for place in self.places if place.line != self.places[0].line), self.places[0])


class Unit:
    def __init__(self, ptx: str) -> None:
        self.ptx = ptx
        self.functions: list[Function] = []
        self.labels: dict[str, int] = {}
        files = dict(re.findall(r'\.file\s+(\d+)\s+"([^"]*)"', ptx))
        source = None
        for number, text in enumerate(ptx.split("\n"), 1):
            if found := re.search(r"\.(entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)", text):
                self.functions.append(Function(self, found[2], found[1] == "entry"))
            elif found := re.match(r"\s*\.loc\s+(\d+) (\d+)", text):
                source = (files.get(found[1], ""), int(found[2])) if found[2] != "0" else source
            elif found := re.match(r"([\w$]+):", text):
                self.labels[found[1]] = number
            elif source and re.match(r"\s*[@a-z]", text):
                self.functions[-1].places.append(Place(self.functions[-1], number, *source))
                source = None

    @cached_property
    def entries(self) -> dict[int, dwarf.Entry]:
        return dwarf.read_entries(self.ptx)

    @cached_property
    def locations(self) -> list[int | str]:
        return dwarf.section(self.ptx, "debug_loc")

    def covers(self, low: str | None, high: str | None, ptx_line: int) -> bool:
        return self.labels.get(low or "", 0) <= ptx_line < self.labels.get(high or "", 0)

    def scopes(self, ptx_line: int) -> list[dwarf.Entry]:
        """From the innermost block out to the unit."""
        entries = list(self.entries.values())
        return [entry for entry in reversed(entries) if self.is_scope_at(entry, ptx_line)] + entries[:1]

    def is_scope_at(self, entry: dwarf.Entry, ptx_line: int) -> bool:
        return self.covers(entry.attributes.get(dwarf.LOW), entry.attributes.get(dwarf.HIGH), ptx_line)

    def home(self, variable: dwarf.Entry, ptx_line: int) -> dwarf.Home | None:
        location = variable.attributes.get(dwarf.LOCATION, [])
        if isinstance(location, str):
            ranges = dwarf.read_ranges(self.locations, location)
            location = next((where for low, high, where in ranges if self.covers(low, high, ptx_line)), [])
        return dwarf.read_home(location)


@lru_cache(maxsize=1)
def read_functions(path: str, _modified: float) -> list[Function]:
    # The fat binary holds each unit's PTX as plain text, which ends with a NUL.
    texts = re.findall(rb"(?<=[\0])\n*(?://[^\n]*\n+)*\.version \d[^\0]*", Path(path).read_bytes())
    return [function for text in texts for function in Unit(text.decode(errors="replace")).functions if function.places]


def functions() -> list[Function]:
    path = gdb.current_progspace().filename
    return read_functions(path, os.path.getmtime(path)) if path else []


def function_called(symbol: str) -> Function:
    return next(function for function in functions() if function.symbol == symbol)


def places_of(location: str) -> list[Place]:
    """Where `name`, `file:line` or `line` is in device code. Empty if it is in host code."""
    file, _, line = location.rpartition(":")
    if not line.isdigit():
        return [f.body() for f in functions() if location in (f.name, f.name.split("<")[0])]
    file = file or re.findall(r"file is (.*)|$", gdb.execute("info source", to_string=True))[0]
    places = []
    for function in functions():
        own = [place for place in function.places if f"/{place.file}".endswith(f"/{file}") or not file]
        later = [place for place in own if place.line >= int(line)]
        if later and own[0].line <= int(line):
            places.append(function.body() if own[0].line == int(line) else min(later, key=lambda place: place.line))
    return places
