"""Turns the device's pauses into gdb's stops, and tells the device how to go on."""

from __future__ import annotations

from typing import Any

import gdb

from . import breakpoints, device, program, stack
from .device import State

NEXT, STEP, FINISH = 1, 2, 3
NOTES = {"exited": "The thread has finished.", "finished": "The kernel has finished."}


class Plan:
    stops_at_launch = False
    is_paused = False
    goal: tuple[int, device.Frame] | None = None  # a later block, and the place at which to stop in it
    hit: breakpoints.DeviceBreakpoint | None = None
    last_seen: tuple[int, int, int, str] | None = None
    pause: gdb.Breakpoint | None = None


def send_breakpoints() -> None:
    places = [(place.function.symbol, place.ptx_line) for each in breakpoints.on_device() for place in each.places]
    if State.reason == "launch" and Plan.stops_at_launch and State.launch:
        Plan.goal = 0, entry_of(State.launch)
    if Plan.goal:
        places = [(Plan.goal[1].function, Plan.goal[1].ptx_line)]
    device.ask("breakpoints", Plan.goal[0] if Plan.goal else 0, *(word for place in places for word in place))


def entry_of(launch: device.Launch) -> device.Frame:
    place = program.function_called(launch.kernel).body()
    return device.Frame(0, place.ptx_line, place.line, launch.kernel, place.file)


class Pause(gdb.Breakpoint):  # type: ignore[misc]
    def stop(self) -> bool:
        device.refresh()
        Plan.hit = None
        if State.reason == "breakpoint" and State.launch and not Plan.goal:
            Plan.hit = breakpoints.find_hit(State.launch)
        Plan.is_paused = State.reason != "launch" and (State.reason != "breakpoint" or bool(Plan.hit or Plan.goal))
        Plan.goal = None
        if not Plan.is_paused:
            send_breakpoints()
            State.launch = None
        return Plan.is_paused


def announce(launch: device.Launch) -> None:
    frames = launch.frames()
    now = launch.number, launch.block_number, launch.thread, frames[0].function
    if not Plan.last_seen or now[:3] != Plan.last_seen[:3]:
        print(f"[Switching focus to CUDA {launch.focus_words()}]")
    if Plan.hit:
        print(f"Breakpoint {Plan.hit.number}, ", end="")
    if State.reason != "step" or now != Plan.last_seen:
        print(stack.describe(frames[0]))
    stack.show_line(frames[0])
    Plan.last_seen = now
    if Plan.hit and Plan.hit.is_temporary:
        Plan.hit.delete()


def on_stop(_event: Any) -> None:
    if not Plan.is_paused:
        return
    for message in State.messages:
        print(f"\nCUDA {'Exception' if State.reason == 'fault' else 'finding'}: {message}\n")
    if State.reason in NOTES:
        print(NOTES[State.reason])
    if State.launch and State.launch.frames():
        announce(State.launch)
    else:
        stack.first_host_frame().select()
        gdb.execute("frame")


def on_resume(_event: Any) -> None:
    stack.set_quiet(False)
    if Plan.is_paused:
        send_breakpoints()
    Plan.is_paused, State.launch = False, None


def on_exit(_event: Any) -> None:
    Plan.is_paused, Plan.goal, Plan.last_seen, State.launch = False, None, None, None


def on_new_objfile(event: Any) -> None:
    if not Plan.pause and "/build/sim/libcuda" in event.new_objfile.username:
        Plan.pause = Pause("waiting_for_the_gpu", internal=True)
        Plan.pause.silent = True


def before_step(mode: int) -> None:
    if device.selected_frame():
        device.ask("step", device.need_launch().thread, mode)
    elif Plan.is_paused:
        # On the host, a step begins by leaving the simulator's runtime.
        list(stack.host_frames())[stack.first_host_frame().level() - 2].select()
        gdb.execute("finish", to_string=True)


def before_finish() -> None:
    if device.selected_frame():
        device.ask("step", device.need_launch().thread, FINISH)


gdb.events.stop.connect(on_stop)
gdb.events.cont.connect(on_resume)
gdb.events.exited.connect(on_exit)
gdb.events.new_objfile.connect(on_new_objfile)
