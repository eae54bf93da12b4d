# A map of N trivial elements in multiprocessing.Pool, with a fresh process for each element.
import multiprocessing
import sys


def add_one(number):
    return number + 1


if __name__ == "__main__":
    length = int(sys.argv[1])
    # Forking is its quickest way to start one, and not the default everywhere.
    with multiprocessing.get_context("fork").Pool(maxtasksperchild=1) as pool:
        results = pool.map(add_one, range(length), chunksize=1)
    assert results[-1] == length
