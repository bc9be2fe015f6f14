"""Counts several models' votes."""

import tensorflow as tf

TIE_BREAK = 0.01


def tally(probabilities: tf.Tensor, hard: bool) -> tf.Tensor:
    """[voter, photo, class] probabilities to logits, with a last one for "no plant" that loses.

    A soft vote averages. A hard one counts first choices, and averages only to break a tie.
    """
    shares = tf.reduce_mean(probabilities, 0)
    if hard:
        firsts = tf.cast(probabilities >= tf.reduce_max(probabilities, 2, True), tf.float32)
        shares = (1 - TIE_BREAK) * tf.reduce_mean(firsts, 0) + TIE_BREAK * shares
    return tf.math.log(tf.pad(shares, [[0, 0], [0, 1]]) + 1e-9)
