"""Tells a runtime the memory limit. Left alone, it sizes its heap for the whole machine."""

import os

from arena.sandbox.limits import MB

_RUNTIME_MB = 48
"""About what Java, Node.js and .NET take beside their heaps."""


def java_options(memory_mb: int) -> list[str]:
    """Return Java's options for a memory limit. A bot's own come after these, and win."""
    return [
        f"-XX:MaxRAM={_heap_mb(memory_mb)}m",
        *("-XX:MaxRAMPercentage=100", "-XX:MinRAMPercentage=100"),
        "-XX:NewRatio=7",  # or a third of the heap is kept for new objects
        *("-XX:ActiveProcessorCount=1", "-XX:-UsePerfData"),
        *(["-XX:TieredStopAtLevel=1"] if memory_mb < 128 else []),  # the best compiler is hungry
        # Standard output is for replies.
        *("-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-Xlog:all=warning:stderr"),
    ]


def runtime_command(command: tuple[str, ...], memory_mb: int) -> tuple[str, ...]:
    """Add Java's options to its command. From the environment, it would print them each time."""
    if not command or os.path.basename(command[0]) != "java":
        return command
    # Java 8 knows no -Xlog, and this makes it pass over what it does not know.
    return command[0], "-XX:+IgnoreUnrecognizedVMOptions", *java_options(memory_mb), *command[1:]


def runtime_environment(memory_mb: int) -> dict[str, str]:
    heap_mb = _heap_mb(memory_mb)
    young_mb = min(max(heap_mb // 32, 1), 16)
    return {
        "NODE_OPTIONS": (
            f"--max-old-space-size={heap_mb - 3 * young_mb} --max-semi-space-size={young_mb}"
        ),
        "GOMEMLIMIT": f"{heap_mb}MiB",
        "DOTNET_GCHeapHardLimit": f"{heap_mb * MB:x}",
        # These need shared memory, sockets and an optional system library.
        "DOTNET_EnableWriteXorExecute": "0",
        "DOTNET_EnableDiagnostics": "0",
        "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    }


def _heap_mb(memory_mb: int) -> int:
    return max(int(0.9 * (memory_mb - _RUNTIME_MB)), 12)
