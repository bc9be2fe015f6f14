"""How long a network trains, and with which optimiser."""

from dataclasses import dataclass
from functools import partial

import keras

from herbify_tf.recipes.settings import Optimisation

_OPTIMIZERS = {
    "adamw": keras.optimizers.AdamW,
    "adam": keras.optimizers.Adam,
    "adamax": keras.optimizers.Adamax,
    "rmsprop": keras.optimizers.RMSprop,
    "sgd": partial(keras.optimizers.SGD, momentum=0.9),
}


@dataclass(frozen=True)
class Schedule:
    optimisation: Optimisation
    steps: int
    """In each epoch."""
    batch_size: int
    annealing: bool = True
    decay: float = 0
    imitation: float = 0

    def optimizer(self) -> keras.Optimizer:
        settings = self.optimisation
        peak, steps = settings.learning_rate, settings.epochs * self.steps
        rate = keras.optimizers.schedules.InverseTimeDecay(peak, 1, self.decay)
        if self.annealing:
            warmup = min(steps // 10, 100)
            rate = keras.optimizers.schedules.CosineDecay(
                0.0, steps - warmup, warmup_target=peak, warmup_steps=warmup
            )
        build = _OPTIMIZERS[settings.optimizer]
        return build(rate, weight_decay=settings.weight_decay, global_clipnorm=2.0)
