"""In a worker: loads an ONNX model, from an already optimised copy where there is one.

Optimising is most of the time that loading takes. A copy is a folder, which appears whole or not at
all. It holds the graph, the weights, which onnxruntime maps rather than parses, and their checksum.
"""

import contextlib
import hashlib
import os
import shutil
import time
import zlib
from pathlib import Path
from typing import Any

from thanos_voice.base import system
from thanos_voice.base.paths import cache_dir
from thanos_voice.voices.models.stamps import stamp

MAX_THREADS = 4
MAX_COPIES = 4
ABANDONED_AFTER_SECONDS = 600
BLOCK_BYTES = 1 << 18
GRAPH, WEIGHTS, CHECKSUM = "graph.onnx", "weights", "crc32"
PARTIAL = ".partial"


def copies_folder() -> Path:
    return cache_dir() / "models"


def open_session(path: str, *, cache: bool) -> Any:
    """Call it before importing anything that uses onnxruntime. Raises what onnxruntime raises."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise it reports to Microsoft.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Otherwise numpy starts a spinning thread a core.
    if cache:
        copy = copies_folder() / _key(path)
        for load in (_load_copy, _make_copy):
            # onnxruntime's errors share no other base. If the model is at fault, it fails below.
            with contextlib.suppress(Exception):
                return load(path, copy)
    return _session(path, _options())


def _load_copy(path: str, copy: Path) -> Any:
    import onnxruntime  # type: ignore[import-untyped]

    if (copy / CHECKSUM).read_text() != _checksum(copy):
        raise ValueError(f"the copy of {path} is damaged")
    options = _options()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    with contextlib.suppress(OSError):
        os.utime(copy)  # The copies that were used longest ago go first.
    return _session(copy / GRAPH, options)


def _make_copy(path: str, copy: Path) -> Any:
    shutil.rmtree(copy, ignore_errors=True)
    cache_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    copy.parent.mkdir(exist_ok=True)
    _make_room(copy.parent)
    if shutil.disk_usage(copy.parent).free < 2 * os.path.getsize(path):
        raise OSError("the disk is nearly full")
    partial = copy.with_name(f"{copy.name}.{os.urandom(6).hex()}{PARTIAL}")
    partial.mkdir()
    try:
        options = _options()
        options.optimized_model_filepath = str(partial / GRAPH)
        setting = "session.optimized_model_external_initializers_file_name"
        options.add_session_config_entry(setting, WEIGHTS)
        session = _session(path, options)
        with contextlib.suppress(OSError):  # Another worker may have been first.
            (partial / CHECKSUM).write_text(_checksum(partial))
            partial.rename(copy)
        return session
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _make_room(folder: Path) -> None:
    """For one more copy. What a killed worker left goes too."""
    used = {entry: entry.stat().st_mtime for entry in folder.iterdir()}
    partial = {entry for entry in used if entry.suffix == PARTIAL}
    latest_first = sorted(used.keys() - partial, key=used.__getitem__, reverse=True)
    abandoned = (p for p in partial if time.time() - used[p] > ABANDONED_AFTER_SECONDS)
    for entry in (*latest_first[MAX_COPIES - 1 :], *abandoned):
        shutil.rmtree(entry, ignore_errors=True)


def _key(path: str) -> str:
    """The optimised graph depends on the model, the optimiser and the processor's instructions."""
    import numpy
    import onnxruntime

    model = stamp(path)
    machine = (system.processor(), numpy.show_config("dicts").get("SIMD Extensions"))
    return hashlib.sha256(ascii((model, onnxruntime.__version__, machine)).encode()).hexdigest()


def _checksum(copy: Path) -> str:
    checksum = 0
    for name in (GRAPH, WEIGHTS):
        with open(copy / name, "rb", buffering=0) as file:
            while block := file.read(BLOCK_BYTES):
                checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"


def _options() -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = min(MAX_THREADS, os.cpu_count() or 1)
    options.enable_mem_pattern = False  # No two texts are alike, and it costs 100 MB.
    options.log_severity_level = 3  # It warns that a copy suits only this machine.
    # Spinning threads would take a core from the agent, and from playback.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


def _session(path: Path | str, options: Any) -> Any:
    import onnxruntime

    return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
