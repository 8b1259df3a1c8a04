"""Rerun the headline figures, each by the benchmark that its page names.

Run ``python -m benchmarks.headline FOLDER [TOPIC...]``, where the folder holds the public tables.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from benchmarks.common import DATA_VARIABLE

#: The commands, by their page in docs/benchmarks.
TOPICS = {
    "audit": ["audit_real ranking review", "audit_speed 1000000"],
    "numbers": ["wrong_numbers spoiled", "wrong_numbers real"],
    "text": ["text audit"],
    "sift": ["sift_rows tenth default", "sift_columns peers"],
    "check": ["checks planted --seed 7", "checks planted --seed 7 --peer"],
    "rules": ["rules_list quality"],
    "speed": ["scale million"],
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(TOPICS)}")
    given = parser.parse_args()
    if unknown := set(given.topics) - set(TOPICS):
        parser.error(f"no such topic: {', '.join(sorted(unknown))}")

    environment, failed = os.environ | {DATA_VARIABLE: str(given.folder.resolve())}, []
    for topic in given.topics or TOPICS:
        for command in TOPICS[topic]:
            print(f"\n## docs/benchmarks/{topic}.md: {command}", flush=True)
            words = [sys.executable, "-m", *f"benchmarks.{command}".split()]
            if subprocess.run(words, env=environment).returncode:
                failed.append(command)
    if failed:
        sys.exit(f"Failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
