"""The requests that TF Serving replays before it takes traffic, so that no caller waits for it."""

from collections.abc import Sequence
from pathlib import Path

import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from herbify_tf.export.signatures import Signature


def write_warmup(folder: Path, model_name: str, signatures: Sequence[Signature]) -> None:
    path = folder / "assets.extra" / "tf_serving_warmup_requests"
    path.parent.mkdir()
    with tf.io.TFRecordWriter(str(path)) as records:
        for signature in signatures:
            log = PredictionLog()
            request = log.predict_log.request
            request.model_spec.name = model_name
            request.model_spec.signature_name = signature.name
            for spec, example in zip(signature.inputs, signature.examples, strict=True):
                request.inputs[spec.name].CopyFrom(tf.make_tensor_proto(example.numpy()))
            records.write(log.SerializeToString())
