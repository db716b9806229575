"""Runs in the peers' environment: set one of them up, then answer rows until the pipe closes."""

import importlib
import pickle
import sys
import warnings
from multiprocessing.connection import Connection
from pathlib import Path

import memory


def main(module, job_file, pipe):
    warnings.filterwarnings("error", "Trying to unpickle estimator")
    job = pickle.loads(Path(job_file).read_bytes())
    ask = importlib.import_module(f"peers.{module}").start(job)
    connection = Connection(int(pipe))
    while True:
        connection.send((ask(connection.recv()), memory.peak()))


if __name__ == "__main__":
    main(*sys.argv[1:])
