"""Finds a .tflite file and runs it with LiteRT, whose CPU path is XNNPACK."""

import io
import os
import zipfile
from importlib import resources
from pathlib import Path

import numpy as np

from herbify_tf.errors import HerbifyError
from herbify_tf.runtime.backend import Outputs, model_inputs
from herbify_tf.runtime.lanes import Lanes
from herbify_tf.runtime.manifest import FILE_NAME, OUTPUTS, Manifest
from herbify_tf.runtime.native_logs import native_logs_hidden
from herbify_tf.runtime.overlap import default_threads

SHIPPED = ("ensemble", "light")


def resolve_model(name: str | Path) -> Path:
    """The .tflite file meant by a shipped model's name, a run or export folder, or a path."""
    if name in SHIPPED:
        places = [Path(str(resources.files("herbify_tf.shipped") / f"{name}.tflite"))]
    elif (path := Path(os.path.expanduser(name))).is_dir():  # noqa: PTH111 (never raises)
        places = [path / "export" / "ensemble.tflite", *(path / f"{n}.tflite" for n in SHIPPED)]
    else:
        places = [path]
    for place in places:
        if place.is_file():
            return place
    raise HerbifyError(
        f"{places[0]}: no such model; give {', '.join(SHIPPED)}, a finished run or a .tflite file"
    )


class LiteRtBackend:
    def __init__(self, path: str | Path, threads: int | None = None) -> None:
        if threads is not None and threads < 1:
            raise HerbifyError(f"threads must be at least 1, not {threads}")
        try:
            # Read, not mapped: a new export over a mapped file would crash a running server.
            content = Path(path).read_bytes()
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                self.manifest = Manifest.from_json(archive.read(FILE_NAME))
            with native_logs_hidden():
                self._lanes = Lanes(content, threads or default_threads())
            with self._lanes.interpreter() as interpreter:
                self._inputs = {x["name"]: x["index"] for x in interpreter.get_input_details()}
                found = {out["name"]: out["index"] for out in interpreter.get_output_details()}
            self._outputs = {name: found[name] for name in OUTPUTS}
        except OSError as error:
            raise HerbifyError(f"{path}: {error.strerror}") from error
        except HerbifyError as error:
            raise HerbifyError(f"{path}: {error}") from error
        except (zipfile.BadZipFile, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise HerbifyError(f"{path}: not a Herbify model, or a damaged one") from error

    def run(self, pixels: np.ndarray) -> Outputs:
        inputs = model_inputs(pixels, self.manifest)
        with self._lanes.interpreter() as interpreter:
            for name, index in self._inputs.items():
                interpreter.set_tensor(index, inputs[name][None])
            interpreter.invoke()
            read = interpreter.get_tensor
            return Outputs(**{name: read(index)[0] for name, index in self._outputs.items()})
