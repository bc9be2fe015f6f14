"""List the training recipes, or print every setting of those named.

usage: herbify recipes [NAME...]
"""

from dataclasses import asdict

from herbify_tf import recipes
from herbify_tf.errors import HerbifyError


def main(argv: list[str]) -> None:
    for name in argv[1:] or recipes.names():
        if name not in recipes.names():
            raise HerbifyError(f"{name!r} is not one of {', '.join(recipes.names())}")
        print(f"{name}\n{recipes.comments(name) if argv[1:] else recipes.heading(name)}")
        for setting, value in asdict(recipes.load(name)).items() if argv[1:] else ():
            print(f"--{setting}={','.join(value) if isinstance(value, list) else value}")
        print()
