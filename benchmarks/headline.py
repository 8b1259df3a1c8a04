"""Rerun the headline figures, each by the benchmark that its page names.

Run ``python -m benchmarks.headline FOLDER [TOPIC...]``, where the folder holds the public tables.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.common import DATA_VARIABLE

#: The commands, by their page in docs/benchmarks.
TOPICS = {
    "audit": ["audit_real ranking review", "audit_quality others --seeds 1", "audit_speed 1000000"],
    "numbers": ["wrong_numbers spoiled", "wrong_numbers real"],
    "text": ["text audit"],
    "sift": ["sift_rows tenth default", "sift_columns peers"],
    "check": ["checks planted --seed 7", "checks planted --seed 7 --peer"],
    "rules": ["rules_list quality"],
    "speed": ["scale million"],
}
#: These run on the fresh tables as well.
FRESH = {"sift": ["sift_rows tenth default"], "rules": ["rules_list quality --all"]}


def succeeds(command, folder, *arguments):
    words = [sys.executable, "-m", *f"benchmarks.{command}".split(), *arguments]
    return subprocess.run(words, env=os.environ | {DATA_VARIABLE: str(folder)}).returncode == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(TOPICS)}")
    given = parser.parse_args()
    if unknown := set(given.topics) - set(TOPICS):
        parser.error(f"no such topic: {', '.join(sorted(unknown))}")

    topics, failed = given.topics or TOPICS, []
    with tempfile.TemporaryDirectory() as fresh:
        if FRESH.keys() & set(topics) and not succeeds("fresh_tables", fresh, fresh):
            sys.exit("The fresh tables could not be written.")
        for topic in topics:
            for which, folder, commands in (
                ("", given.folder.resolve(), TOPICS),
                (", fresh tables", fresh, FRESH),
            ):
                for command in commands.get(topic, []):
                    print(f"\n## docs/benchmarks/{topic}.md{which}: {command}", flush=True)
                    if not succeeds(command, folder):
                        failed.append(command)
    if failed:
        sys.exit(f"Failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
