"""gdb commands for kernels on sim, and printers for tensors. `./run debug` loads this file."""

import itertools
import math
import re
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gdb
from gdb.FrameDecorator import FrameDecorator

ROOT = Path(__file__).resolve().parents[2]
Index = tuple[int, int, int]


def index_of(value: gdb.Value) -> Index:
    return int(value["x"]), int(value["y"]), int(value["z"])


def builtin(name: str) -> Index:
    return index_of(gdb.parse_and_eval(name))


def show(index: Index, size: str) -> str:
    """With as many coordinates as the launch has dimensions, like the checker."""
    _, height, depth = builtin(size)
    return "(" + ",".join(map(str, index[: 3 if depth > 1 else 2 if height > 1 else 1])) + ")"


def parse_index(text: str) -> Index:
    if not re.fullmatch(r"\(?\d+(,\d+){0,2}\)?", text):
        raise gdb.GdbError(f"'{text}' is no index: write X, X,Y or X,Y,Z")
    x, y, z, *_ = [int(part) for part in text.strip("()").split(",")] + [0, 0]
    return x, y, z


def condition(name: str, index: Index) -> str:
    return " && ".join(f"{name}.{axis} == {n}" for axis, n in zip("xyz", index, strict=True))


def is_runtime(frame: gdb.Frame) -> bool:
    """Whether a frame is the simulator's own, or a builtin such as __syncthreads."""
    source = frame.find_sal().symtab
    return source is None or "kernels/runtime/" in source.filename or "/c++/" in source.filename


def frames() -> Iterator[gdb.Frame]:
    frame = gdb.newest_frame()
    while frame is not None:
        yield frame
        frame = frame.older()


def select_kernel_frame() -> gdb.Frame:
    frame = next(frame for frame in frames() if not is_runtime(frame))
    frame.select()
    return frame


def place(frame: gdb.Frame) -> str:
    line = frame.find_sal()
    return f"{Path(line.symtab.filename).name}:{line.line}"


def in_kernel() -> bool:
    return gdb.selected_inferior().pid != 0 and bool(gdb.parse_and_eval("wick_sim_is_running"))


def block_threads() -> list[gdb.Value]:
    if not in_kernel():
        raise gdb.GdbError("the program is not stopped in a kernel")
    threads = gdb.parse_and_eval("wick_sim_threads")
    return [threads[i] for i in range(math.prod(builtin("blockDim")))]


@contextmanager
def visiting(thread: gdb.Value) -> Iterator[gdb.Frame]:
    """Puts a waiting thread's registers in place, so that gdb sees its stack."""
    # Counted from the outermost, because gdb may show more inlined frames afterwards.
    depth = len(list(frames())) - gdb.selected_frame().level()
    gdb.newest_frame().select()
    is_arm = "aarch64" in gdb.newest_frame().architecture().name()
    # One byte before the return address is still inside the call, and so on its line.
    wanted = {
        "$pc": int(thread["pc"]) - 1,
        "$sp": int(thread["stack_pointer"]),
        "$x29" if is_arm else "$rbp": int(thread["frame_pointer"]),
    }
    own = {name: int(gdb.parse_and_eval(f"(unsigned long){name}")) for name in wanted}

    def load(registers: dict[str, int]) -> None:
        for name, value in registers.items():
            gdb.newest_frame().select()
            gdb.execute(f"set var {name} = {value}")

    load(wanted)
    try:
        yield select_kernel_frame()
    finally:
        load(own)
        list(frames())[-depth].select()


class Sim(gdb.Command):
    """Commands for kernels on wick's simulator."""

    def __init__(self) -> None:
        super().__init__("sim", gdb.COMMAND_USER, prefix=True)


class SimBreak(gdb.Command):
    """sim break LOCATION [block X[,Y[,Z]]] [thread X[,Y[,Z]]]

    Like break, for one block, one thread of every block, or one thread of one block."""

    def __init__(self) -> None:
        super().__init__("sim break", gdb.COMMAND_BREAKPOINTS, gdb.COMPLETE_LOCATION)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        location, *rest = re.split(r"\s*\b(block|thread)\s+", argument)
        conditions = [
            condition(f"{word}Idx", parse_index(index.replace(" ", "")))
            for word, index in zip(rest[::2], rest[1::2], strict=True)
        ]
        gdb.execute(f"break {location}" + (" if " + " && ".join(conditions) if conditions else ""))


class SimThreads(gdb.Command):
    """Lists the threads of the block, and where each one is."""

    def __init__(self) -> None:
        super().__init__("sim threads", gdb.COMMAND_STATUS)

    def invoke(self, _argument: str, _from_tty: bool) -> None:
        threads = block_threads()
        places: dict[int, str] = {}

        def status(thread: gdb.Value) -> str:
            state, pc = str(thread["state"]).rpartition("::")[2], int(thread["pc"])
            if index_of(thread["index"]) == builtin("threadIdx"):
                return f"running at {place(next(f for f in frames() if not is_runtime(f)))}"
            if state == "returned" or pc == 0:
                return "returned" if state == "returned" else "not started"
            if pc not in places:
                with visiting(thread) as frame:
                    places[pc] = place(frame)
            verb = "free to go on from" if state == "ready" else f"waiting in {state[3:]} at"
            return f"{verb} {places[pc]}"

        print(f"block {show(builtin('blockIdx'), 'gridDim')}:")
        for text, group in itertools.groupby(threads, status):
            names = [show(index_of(thread["index"]), "blockDim") for thread in group]
            print(f"  {names[0]}{' to ' + names[-1] if len(names) > 1 else ''}: {text}")


class SimLocals(gdb.Command):
    """sim locals X[,Y[,Z]]

    Shows the variables of another thread of the block, where it last had to wait."""

    def __init__(self) -> None:
        super().__init__("sim locals", gdb.COMMAND_DATA)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        index = parse_index(argument.replace(" ", ""))
        thread = next((t for t in block_threads() if index_of(t["index"]) == index), None)
        name = f"thread {show(index, 'blockDim')}"
        if thread is None:
            raise gdb.GdbError(f"the block has no thread {argument}")
        if index == builtin("threadIdx"):
            self.print_locals(name, select_kernel_frame())
        elif str(thread["state"]).endswith("returned") or int(thread["pc"]) == 0:
            raise gdb.GdbError(f"{name} has no variables: it has not started, or has returned")
        else:
            with visiting(thread) as frame:
                self.print_locals(name, frame)

    @staticmethod
    def print_locals(name: str, frame: gdb.Frame) -> None:
        """All but the shared arrays, which are the same for every thread."""
        print(f"{name} at {place(frame)}:")
        block = frame.block()
        while True:
            for symbol in block:
                if (symbol.is_variable or symbol.is_argument) and symbol.needs_frame:
                    print(f"  {symbol.name} = {symbol.value(frame)}")
            if block.function is not None:
                break
            block = block.superblock


class SimStart(gdb.Command):
    """sim start [own]

    Runs the program to its first kernel, or with "own" to the first that is not the library's."""

    def __init__(self) -> None:
        super().__init__("sim start", gdb.COMMAND_RUNNING)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        library = ROOT / "kernels"
        run_to_kernel(lambda source: argument != "own" or not source.is_relative_to(library))


class StartIn(gdb.Command):
    """start-in FILE...

    Runs the program to the first kernel of these .cu files, or the first function of others."""

    def __init__(self) -> None:
        super().__init__("start-in", gdb.COMMAND_RUNNING)

    def invoke(self, argument: str, _from_tty: bool) -> None:
        files = argument.split()
        if any(file.endswith(".cu") for file in files):
            run_to_kernel(lambda source: source.name in files)
            return
        earlier = gdb.breakpoints()
        for file in files:
            gdb.execute(f"rbreak {file}:^wick::", to_string=True)
        try:
            gdb.execute("run")
        finally:
            for point in gdb.breakpoints():
                if point not in earlier:
                    point.delete()


def run_to_kernel(is_wanted: Callable[[Path], bool]) -> None:
    """Stops in the first kernel whose source file is wanted."""
    watcher = LaunchWatcher(is_wanted)
    try:
        gdb.execute("run", to_string=True)
    finally:
        watcher.delete()
    if watcher.kernel is not None:
        gdb.Breakpoint(f"*{watcher.kernel}", internal=True, temporary=True).silent = True
        gdb.execute("continue", to_string=True)
        gdb.execute("next", to_string=True)  # past the code that stores the arguments
        print(f"[the first thread of {gdb.selected_frame().name()}]")


class LaunchWatcher(gdb.Breakpoint):
    def __init__(self, is_wanted: Callable[[Path], bool]) -> None:
        super().__init__("*wick_sim_launch", internal=True)
        self.silent = True
        self.is_wanted = is_wanted
        self.kernel: int | None = None

    def stop(self) -> bool:
        kernel = int(gdb.parse_and_eval("(unsigned long)wick_sim_kernel"))
        if not self.is_wanted(Path(gdb.find_pc_line(kernel).symtab.fullname()).resolve()):
            return False
        self.kernel = kernel
        return True


class Stops:
    """What happens whenever the program stops."""

    def __init__(self) -> None:
        self.conditions: list[tuple[gdb.Breakpoint, str | None]] = []
        self.finding = gdb.Breakpoint("*wick_sim_finding", internal=True)
        self.finding.silent = True
        gdb.events.stop.connect(self.on_stop)
        gdb.events.exited.connect(lambda _event: self.release_breakpoints())

    def hold_breakpoints(self) -> None:
        """While this thread waits at a barrier, the others run. They must not stop gdb."""
        if not in_kernel() or self.conditions:
            return
        mine = " && ".join(condition(name, builtin(name)) for name in ["blockIdx", "threadIdx"])
        for point in gdb.breakpoints():
            if point.visible and point.type == gdb.BP_BREAKPOINT:
                self.conditions.append((point, point.condition))
                point.condition = f"{mine} && ({point.condition or 1})"

    def release_breakpoints(self) -> None:
        for point, original in self.conditions:
            if point.is_valid():
                point.condition = original
        self.conditions.clear()

    def on_stop(self, event: gdb.StopEvent) -> None:
        self.release_breakpoints()
        if self.finding in getattr(event, "breakpoints", []):
            print(gdb.parse_and_eval("wick_sim_message").string())
            select_kernel_frame()
            gdb.execute("frame")
        elif in_kernel() and isinstance(event, gdb.BreakpointEvent):
            block, thread = builtin("blockIdx"), builtin("threadIdx")
            print(f"[block {show(block, 'gridDim')}, thread {show(thread, 'blockDim')}]")


class ShortName(FrameDecorator):
    """Under a filter, gdb would print the parameters' types as well as their values."""

    def function(self) -> Any:
        return self.inferior_frame().name() or super().function()


class HidePlumbing:
    """Keeps the simulator and the standard library out of a backtrace, but for its first line."""

    name, priority, enabled = "wick", 100, True

    def filter(self, backtrace: Iterator[Any]) -> Iterator[Any]:
        return (ShortName(entry) for entry in backtrace if self.is_shown(entry.inferior_frame()))

    @staticmethod
    def is_shown(frame: gdb.Frame) -> bool:
        if frame.level() == 0:
            return True
        source = frame.find_sal().symtab
        if source is None:
            return not in_kernel()
        return not re.search(r"kernels/runtime/sim/|/c\+\+/|/boost/", source.filename)


def sizes_of(shape: gdb.Value) -> list[int]:
    return [int(shape["values_"]["_M_elems"][i]) for i in range(int(shape["rank_"]))]


def describe_tensor(tensor: gdb.Value) -> str:
    """Reads memory and calls nothing in the program, so it is safe at any stop."""
    impl = tensor["impl_"]["_M_ptr"]
    if int(impl) == 0:
        return "(no tensor)"
    buffer = impl["storage"]["_M_ptr"]["buffer"]
    dtype, device = (str(x).rpartition("::")[2] for x in [impl["dtype"], buffer["device_"]])
    shape, strides = sizes_of(impl["shape"]), sizes_of(impl["strides"])
    summary = f"{dtype} {shape} on {device}"
    if device == "cuda":
        return summary
    code = dict(boolean="?", u8="B", i8="b", i32="i", i64="q", f16="e", bf16="H", f32="f")[dtype]
    size = struct.calcsize(code)

    def nested(axis: int, offset: int) -> str:
        if axis == len(shape):
            data = gdb.selected_inferior().read_memory(int(buffer["data_"]) + offset * size, size)
            (value,) = (
                struct.unpack("f", b"\0\0" + bytes(data))
                if dtype == "bf16"
                else struct.unpack(code, data)
            )
            return f"{value:.5g}" if isinstance(value, float) else str(value)
        length = shape[axis]
        shown = range(length) if length <= 8 else [0, 1, 2, -1, *range(length - 3, length)]
        parts = ["..." if i < 0 else nested(axis + 1, offset + i * strides[axis]) for i in shown]
        return "[" + ", ".join(parts) + "]"

    return f"{summary}: {nested(0, int(impl['offset']))}" if len(shape) <= 3 else summary


class Printer:
    def __init__(self, text: str) -> None:
        self.text = text

    def to_string(self) -> str:
        return self.text


def find_printer(value: gdb.Value) -> Any:
    if value.type.code == gdb.TYPE_CODE_REF:
        value = value.referenced_value()
    name = value.type.unqualified().strip_typedefs().tag
    try:
        if name in ("wick::Tensor", "wick::Operand"):
            return Printer(describe_tensor(value))
        if name == "wick::Shape":
            return Printer(str(sizes_of(value)))
    except (gdb.error, KeyError, IndexError, OverflowError):
        return Printer("(not made yet)")
    return None


for command in [Sim, SimBreak, SimThreads, SimLocals, SimStart, StartIn]:
    command()
stops = Stops()
gdb.pretty_printers.append(find_printer)
gdb.frame_filters[HidePlumbing.name] = HidePlumbing()
for step in ["next", "step", "until", "finish"]:
    gdb.execute(f"define hook-{step}\npython stops.hold_breakpoints()\nend")
for pattern in ["*/kernels/runtime/sim/*", "/usr/include/c++/*/*", "/usr/include/c++/*/*/*"]:
    gdb.execute(f"skip -gfile {pattern}", to_string=True)
gdb.execute("set print frame-arguments scalars")
