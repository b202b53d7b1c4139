"""Usage: serve.py FRAMEWORK. Runs in that framework's environment, and answers cases on a pipe.

It sends the version, and then for each pickled case the outputs by name, or an error's text.
"""

import os
import pickle
import sys

from case import Case, Tensor
from frameworks import FRAMEWORKS
from frameworks.base import Framework


def answer(framework: Framework, case: Case) -> dict[str, Tensor] | str:
    try:
        return {name: Tensor.of(output) for name, output in framework.unique(case).items()}
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def main() -> None:
    # Frameworks print, so the replies get a descriptor of their own.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    def send(reply: object) -> None:
        pickle.dump(reply, replies)
        replies.flush()

    framework = FRAMEWORKS[sys.argv[1]]()
    send(str(framework.module.__version__))
    while True:
        try:
            case = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        send(answer(framework, case))


if __name__ == "__main__":
    main()
