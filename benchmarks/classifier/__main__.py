"""Print the classifier's accuracy and cost beside its peers', as Markdown tables."""

import argparse

from benchmarks.classifier import accuracy, cost, joined

SECTIONS = {
    "accuracy": accuracy.report,
    "joined": joined.report,
    "pruning": accuracy.report_pruning,
    "cost": cost.report,
    "growth": cost.report_growth,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}; by default all")
    for section in parser.parse_args().sections or SECTIONS:
        for number, row in enumerate(SECTIONS[section]()):
            cells = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
            rule = "\n" + "|---" * len(cells) + "|" if number == 0 else ""
            print(f"| {' | '.join(cells)} |{rule}", flush=True)
        print()


if __name__ == "__main__":
    main()
